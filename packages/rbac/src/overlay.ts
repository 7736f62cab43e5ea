import type { ObjectRef, Role, Snapshot } from "./model.ts";
import { Policy } from "./policy.ts";
import { keyOf } from "./refs.ts";

function replaceByKey<Item extends { readonly name: string }>(
  base: readonly Item[],
  top: readonly Item[],
  key: (item: Item) => string,
): readonly Item[] {
  if (base.length === 0 || top.length === 0) return base.length === 0 ? top : base;
  // Usually a few defaults lie under many objects, or a small change over many, so few names are on both sides.
  const names = new Set((base.length < top.length ? base : top).map(({ name }) => name));
  const replaced = new Set(top.filter(({ name }) => names.has(name)).map(key));
  return base.filter((item) => !names.has(item.name) || !replaced.has(key(item))).concat(top);
}

/** `top` laid over `base`: an object of the same kind, namespace and name replaces the one below. */
export function overlay(base: Snapshot, top: Snapshot): Snapshot {
  const objects = <Item extends ObjectRef>(pick: (snapshot: Snapshot) => readonly Item[]): readonly Item[] =>
    replaceByKey(pick(base), pick(top), keyOf);
  const below = top.roles.length > 0 ? unfreezeAggregates(base).roles : base.roles;
  return {
    roles: replaceByKey(below, top.roles, keyOf),
    bindings: objects(({ bindings }) => bindings),
    serviceAccounts: objects(({ serviceAccounts }) => serviceAccounts),
    namespaces: objects(({ namespaces }) => namespaces),
    workloads: objects(({ workloads }) => workloads),
    resources: replaceByKey(base.resources, top.resources, ({ group, name }) => `${group}/${name}`),
    ...((base.groups ?? top.groups) && { groups: objects(({ groups = [] }) => groups) }),
    ...((base.memberLists ?? top.memberLists) && { memberLists: objects(({ memberLists = [] }) => memberLists) }),
    ...((base.operatorObjects ?? top.operatorObjects) && {
      operatorObjects: objects(({ operatorObjects = [] }) => operatorObjects),
    }),
    ...((base.operators ?? top.operators) && {
      operators: replaceByKey(base.operators ?? [], top.operators ?? [], ({ name }) => name),
    }),
    gaps: [...base.gaps, ...top.gaps],
    problems: [...base.problems, ...top.problems],
    ...((base.closed ?? top.closed) && {
      closed: {
        patterns: [...(base.closed?.patterns ?? []), ...(top.closed?.patterns ?? [])],
        count: (base.closed?.count ?? 0) + (top.closed?.count ?? 0),
      },
    }),
    fromCluster: base.fromCluster ?? top.fromCluster,
    kubernetesVersion: base.kubernetesVersion ?? top.kubernetesVersion,
  };
}

/**
 * Lets the aggregated roles of a live snapshot follow changes to their feeders. Rules that present feeders explain are
 * dropped, to be derived again. The others stay, as do all rules of a cycle, which its members never give up.
 */
export function unfreezeAggregates(snapshot: Snapshot): Snapshot {
  if (!snapshot.roles.some((role) => role.stored === "live")) return snapshot;
  const policy = new Policy(snapshot);
  const unfrozen = (role: Role): Role => {
    if (role.stored !== "live") return role;
    const unexplained = policy.rulesOf(role).filter(({ origins }) => origins[0]?.role === role);
    const rules = policy.graph.cycleOf(role) ? role.rules : unexplained.map(({ rule }) => rule);
    // The controller overwrites the rules of a role that nothing feeds as soon as something does.
    const lonely = policy.graph.feedersOf(role).every((feeder) => policy.rulesOf(feeder).length === 0);
    return { ...role, rules, ruleLines: undefined, stored: lonely ? undefined : "exported" };
  };
  return { ...snapshot, roles: snapshot.roles.map(unfrozen) };
}
