/** The part of a snapshot that somebody may read. What they may not list is a gap, as for any account that reads a part. */
import { operatorKindsOf } from "@rolegraph/manifests";
import {
  EMPTY_SNAPSHOT,
  type Gap,
  gapOf,
  groupBy,
  memoize,
  NOT_PERMITTED,
  type ObjectRef,
  type Snapshot,
} from "@rolegraph/rbac";
import { memberListsOf, withoutMemberLists } from "../members.ts";

/** For each list that may not be read in full, the namespaces in which it may. Empty for whoever may read everything. */
export type Restriction = readonly Gap[];

const MEMBERS_HIDDEN = `${NOT_PERMITTED} see who is in which group, which takes the right to list all bindings`;

export function resourceOfKind(kind: string): string {
  return `${kind.toLowerCase()}s`;
}

export function mayRead(restriction: Restriction, { kind, namespace }: Omit<ObjectRef, "name">): boolean {
  const gap = restriction.find(({ resource }) => resource === resourceOfKind(kind));
  return !gap || (namespace !== undefined && gap.readIn?.includes(namespace) === true);
}

export function mayReadMembers(restriction: Restriction): boolean {
  return mayRead(restriction, { kind: "ClusterRoleBinding" }) && mayRead(restriction, { kind: "RoleBinding" });
}

export function mayDiscover(restriction: Restriction): boolean {
  return !restriction.some(({ type }) => type === "discovery");
}

/** With this index a view costs what it holds, however large the cluster is. */
const byKindAndNamespace = memoize((objects: readonly ObjectRef[]) =>
  Array.from(
    groupBy(objects, ({ kind }) => kind),
    ([kind, all]) => ({ resource: resourceOfKind(kind), all, byNamespace: groupBy(all, ({ namespace }) => namespace) }),
  ),
);

export function hasObjects(
  { roles, bindings, serviceAccounts, workloads }: Snapshot,
  resource: string,
  namespace: string,
): boolean {
  return [roles, bindings, serviceAccounts, workloads].some((list) =>
    byKindAndNamespace(list).some((each) => each.resource === resource && each.byNamespace.has(namespace)),
  );
}

function readableAmong<Item extends ObjectRef>(objects: readonly Item[], restriction: Restriction): readonly Item[] {
  const kinds = byKindAndNamespace(objects).map((each) => ({
    ...each,
    gap: restriction.find(({ resource }) => resource === each.resource),
  }));
  if (kinds.every(({ gap }) => !gap)) return objects;
  return kinds.flatMap(({ all, byNamespace, gap }) =>
    gap ? (gap.readIn ?? []).flatMap((namespace) => byNamespace.get(namespace) ?? []) : all,
  ) as Item[];
}

/** What the source could not read, and what the viewer may not, together. No namespace is named but the viewer's. */
function gapsUnder(own: readonly Gap[], restriction: Restriction): Gap[] {
  const narrowed = restriction.map((gap) => {
    const other = gap.readIn && own.find(({ resource }) => resource === gap.resource);
    return other ? { ...gap, readIn: gap.readIn?.filter((namespace) => other.readIn?.includes(namespace)) } : gap;
  });
  return [...narrowed, ...own.filter((gap) => !restriction.some(({ resource }) => resource === gap.resource))];
}

/** Of these objects only names of namespaces and accounts are kept, which whoever may list everything else sees anyway. */
export function mayReadOperatorObjects(restriction: Restriction): boolean {
  return restriction.length === 0;
}

function hiddenOperatorKinds({ resources, operators }: Snapshot, restriction: Restriction): Gap[] {
  if (mayReadOperatorObjects(restriction) || !mayDiscover(restriction)) return [];
  return operatorKindsOf(operators)
    .filter(({ group, resource }) => resources.some((each) => each.name === resource && each.group === group))
    .map(({ group, resource }) =>
      gapOf("operator", `${NOT_PERMITTED} see the ${resource}.${group}`, { group, resource }),
    );
}

/** Each field is named, so that one which is added to snapshots stays hidden until it is given a rule here. */
export function restrictSnapshot(whole: Snapshot, restriction: Restriction): Snapshot {
  const snapshot = mayReadMembers(restriction) ? whole : withoutMemberLists(whole, MEMBERS_HIDDEN);
  return {
    roles: readableAmong(snapshot.roles, restriction),
    bindings: readableAmong(snapshot.bindings, restriction),
    serviceAccounts: readableAmong(snapshot.serviceAccounts, restriction),
    namespaces: readableAmong(snapshot.namespaces, restriction),
    workloads: readableAmong(snapshot.workloads, restriction),
    resources: mayDiscover(restriction) ? snapshot.resources : EMPTY_SNAPSHOT.resources,
    gaps: [...gapsUnder(snapshot.gaps, restriction), ...hiddenOperatorKinds(snapshot, restriction)],
    operatorObjects: mayReadOperatorObjects(restriction) ? snapshot.operatorObjects : undefined,
    operators: mayDiscover(restriction) ? snapshot.operators : undefined,
    problems: memberListsOf(snapshot).problems,
    groups: snapshot.groups,
    memberLists: snapshot.memberLists,
    fromCluster: snapshot.fromCluster,
    kubernetesVersion: snapshot.kubernetesVersion,
  };
}
