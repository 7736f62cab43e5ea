/** A cluster's State as one viewer may see it. It is built from what they may read, so no question has to filter. */
import {
  type Binding,
  EMPTY_SNAPSHOT,
  type Gap,
  type Identity,
  isSameList,
  memoize,
  Policy,
  RBAC_GROUP,
  type Snapshot,
} from "@rolegraph/rbac";
import { nextState, type State } from "../state.ts";
import { heldRulesOf } from "./held-rules.ts";
import { type Restriction, restrictSnapshot } from "./restriction.ts";

/** Views of one cluster start from this, and so share the index of its API catalogue. */
const emptyOver = memoize((resources: Snapshot["resources"]) =>
  memoize((defaults: Snapshot): State => {
    const snapshot = { ...EMPTY_SNAPSHOT, resources };
    return { policy: new Policy(snapshot, undefined, defaults), file: { snapshot } };
  }),
);

function hidesRbac(gaps: readonly Gap[]): boolean {
  return gaps.some(({ group }) => group === RBAC_GROUP);
}

/** The part of an identity that its view depends on. Viewers for whom this and the restriction are equal have one view. */
export function boundPartOf({ policy }: State, { user, groups }: Identity, restriction: Restriction): Identity {
  const counts = (part: Identity): boolean => hidesRbac(restriction) && policy.bindingsByScope(part).length > 0;
  return {
    user: counts({ user, groups: [] }) ? user : undefined,
    groups: groups.filter((group) => counts({ groups: [group] })).sort(),
  };
}

function isSameView(a: Snapshot, b: Snapshot): boolean {
  const isSameBinding = (one: Binding, other: Binding | undefined): boolean =>
    one === other || JSON.stringify(one) === JSON.stringify(other);
  return (
    (["roles", "serviceAccounts", "namespaces", "workloads", "resources"] as const).every((list) =>
      isSameList<object>(a[list], b[list]),
    ) &&
    a.bindings.length === b.bindings.length &&
    a.bindings.every((binding, index) => isSameBinding(binding, b.bindings[index])) &&
    JSON.stringify([a.gaps, a.kubernetesVersion, a.operatorObjects]) ===
      JSON.stringify([b.gaps, b.kubernetesVersion, b.operatorObjects])
  );
}

/** Gives `previous` back if nothing that is shown has changed, so that a hidden change costs nothing and goes unnoticed. */
export function viewOf(whole: State, identity: Identity, restriction: Restriction, previous?: State): State {
  const readable = restrictSnapshot(whole.file.snapshot, restriction);
  const held = heldRulesOf(whole.policy, identity, restriction);
  const snapshot = {
    ...readable,
    roles: readable.roles.concat(held.roles),
    bindings: readable.bindings.concat(held.bindings),
  };
  if (previous && isSameView(previous.file.snapshot, snapshot)) return previous;
  return nextState(previous ?? emptyOver(snapshot.resources)(whole.policy.defaults), {
    name: whole.file.name,
    snapshot,
  });
}

/** Whether a view tells its viewer's access in full where the gaps alone would leave it unknown. */
export function completesAccess(whole: State, restriction: Restriction): boolean {
  return hidesRbac(restriction) && !hidesRbac(whole.file.snapshot.gaps);
}

/** The view with its viewer named, which makes the answers about that viewer certain. */
export function withViewer(view: State, viewer: Identity): State {
  return nextState(view, { ...view.file, snapshot: { ...view.file.snapshot, viewer } });
}
