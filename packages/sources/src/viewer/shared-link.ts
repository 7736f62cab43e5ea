/** Whether a viewer may be handed a snapshot that somebody else made. */
import {
  type Gap,
  hasMemberLists,
  HELD_RULES,
  isRole,
  keyOf,
  type ObjectRef,
  type RbacObject,
  ruleKey,
  type Snapshot,
} from "@rolegraph/rbac";
import { mayDiscover, mayRead, mayReadMembers, mayReadOperatorObjects, type Restriction } from "./restriction.ts";

export interface LinkReader {
  readonly restriction: Restriction;
  /** What stands in for hidden objects in the viewer's own view. */
  readonly held: readonly string[];
}

export function linkReaderOf(restriction: Restriction, { roles, bindings }: Snapshot): LinkReader {
  return {
    restriction,
    held: [...roles, ...bindings].filter(({ derivedFrom }) => derivedFrom === HELD_RULES).map(contentOf),
  };
}

/** What stands in for hidden objects passes if it tells nothing that the viewer does not hold. */
export function mayReadAll(shared: Snapshot, { restriction, held }: LinkReader): boolean {
  const own = new Set(held);
  const isShown = (object: ObjectRef): boolean => mayRead(restriction, object);
  const namesOnlyShown = ({ resource, readIn = [] }: Gap): boolean => {
    const gap = restriction.find((each) => each.resource === resource);
    return !gap || readIn.every((namespace) => gap.readIn?.includes(namespace));
  };
  return (
    [...shared.roles, ...shared.bindings].every((object) => isShown(object) || own.has(contentOf(object))) &&
    [...shared.serviceAccounts, ...shared.namespaces].every(isShown) &&
    // Manifests may hold kinds of workload that no right is reviewed for. All of them come down to pods.
    shared.workloads.every((workload) => isShown(workload) && isShown({ ...workload, kind: "Pod" })) &&
    (!shared.operatorObjects?.length || mayReadOperatorObjects(restriction)) &&
    shared.problems.every(({ object }) => !object || isShown(object)) &&
    shared.gaps.every(namesOnlyShown) &&
    (shared.resources.length === 0 || mayDiscover(restriction)) &&
    (!hasMemberLists(shared) || mayReadMembers(restriction))
  );
}

function contentOf(object: RbacObject): string {
  const parts = isRole(object) ? object.rules.map(ruleKey) : [keyOf(object.roleRef), ...object.subjects.map(keyOf)];
  return JSON.stringify([keyOf(object), object.derivedFrom, parts]);
}
