/**
 * A viewer's own access, where it comes from objects that they may not read. Like a SelfSubjectRulesReview it tells the
 * rules, and nothing else of those objects: no name, no label, no feeder and no other subject.
 */
import { isDefaultMatch } from "@rolegraph/audit";
import {
  allBindingsFor,
  type Binding,
  compareRefs,
  compareText,
  getOrCreate,
  groupBy,
  HELD_RULES,
  type Identity,
  isSameList,
  keyOf,
  memoize,
  Policy,
  type Role,
  ruleKey,
  type Snapshot,
  type SubjectBinding,
  unique,
} from "@rolegraph/rbac";
import { mayRead, type Restriction } from "./restriction.ts";

const VARIANTS_KEPT = 32;

/** A role's rules under its name, for a viewer who knows that name from a binding that they may read. */
export const rulesOnly = memoize(({ kind, name, namespace, rules, builtIn }: Role): Role => ({
  kind,
  name,
  namespace,
  rules,
  builtIn,
  derivedFrom: HELD_RULES,
}));

const standInsWith = memoize((_: Role) => [] as { roles: readonly Role[]; standIn: Role }[]);

/** Viewers who hold the same roles get the same object, and with it all that is worked out for a role. */
function standInFor(roles: readonly [Role, ...Role[]], name: string, builtIn: boolean): Role {
  const known = standInsWith(roles[0]);
  const same = known.find(
    (each) => each.standIn.name === name && each.standIn.builtIn === builtIn && isSameList(each.roles, roles),
  );
  if (same) return same.standIn;
  const rules = [...new Map(roles.flatMap((role) => role.rules).map((rule) => [ruleKey(rule), rule])).values()];
  const standIn: Role = { kind: "ClusterRole", name, rules, builtIn, derivedFrom: HELD_RULES };
  known.unshift({ roles, standIn });
  known.splice(VARIANTS_KEPT);
  return standIn;
}

/** One binding for all that hidden ones give a subject in a scope, so that not even their number shows. */
function standInsFor(
  policy: Policy,
  hidden: readonly SubjectBinding[],
  isTaken: (name: string) => boolean,
): Pick<Snapshot, "roles" | "bindings"> {
  const isDefault = (subjectBinding: SubjectBinding): boolean =>
    isDefaultMatch(policy, { subjectBinding, rules: subjectBinding.role ? policy.rulesOf(subjectBinding.role) : [] });
  const [roles, bindings] = [new Map<string, Role>(), new Map<string, Binding>()];
  let number = 0;
  const nextName = (): string => (isTaken(`(name hidden ${++number})`) ? nextName() : `(name hidden ${number})`);
  const sorted = hidden.toSorted(
    (a, b) => compareText(a.binding.namespace ?? "", b.binding.namespace ?? "") || compareRefs(a.subject, b.subject),
  );
  for (const same of groupBy(sorted, (each) =>
    JSON.stringify([each.binding.namespace, keyOf(each.subject), isDefault(each)]),
  ).values()) {
    const [first] = same as [SubjectBinding];
    const [role, ...more] = unique(same.flatMap((each) => each.role ?? [])).sort(compareRefs);
    if (!role) continue;
    const [builtIn, { kind, namespace }] = [isDefault(first), first.binding];
    const { name } = getOrCreate(roles, JSON.stringify([builtIn, [role, ...more].map(keyOf)]), () =>
      standInFor([role, ...more], nextName(), builtIn),
    );
    const key = keyOf({ kind, name, namespace });
    const subjects = [...(bindings.get(key)?.subjects ?? []), first.subject];
    bindings.set(key, {
      kind,
      name,
      namespace,
      roleRef: { kind: "ClusterRole", name },
      subjects,
      builtIn,
      derivedFrom: HELD_RULES,
    });
  }
  return { roles: [...roles.values()], bindings: [...bindings.values()] };
}

/** The roles and bindings to add to a restricted snapshot, so that it gives the identity all that the cluster does. */
export function heldRulesOf(
  policy: Policy,
  identity: Identity,
  restriction: Restriction,
): Pick<Snapshot, "roles" | "bindings"> {
  const own = allBindingsFor(policy, identity);
  const named = unique(
    own.flatMap(({ binding, role }) =>
      role && mayRead(restriction, binding) && !mayRead(restriction, role) ? role : [],
    ),
  );
  const standIns = standInsFor(
    policy,
    own.filter(({ binding }) => !mayRead(restriction, binding)),
    (name) => policy.role(name) !== undefined,
  );
  return { roles: [...named.map(rulesOnly), ...standIns.roles], bindings: standIns.bindings };
}
