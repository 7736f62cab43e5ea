import {
  type ApiResource,
  type Binding,
  type Declared,
  EMPTY_SNAPSHOT,
  type GroupMembers,
  isRole,
  type MemberList,
  type Namespace,
  type ObjectRef,
  type OperatorObject,
  type RbacObject,
  type Role,
  type ServiceAccount,
  type Snapshot,
  type Workload,
} from "@rolegraph/rbac";

/** What one object adds to a snapshot. */
export type SnapshotPart =
  | { readonly rbac: Role | Binding }
  | { readonly account: ServiceAccount }
  | { readonly namespace: Namespace }
  | { readonly workload: Workload }
  | { readonly group: GroupMembers }
  | { readonly memberList: MemberList }
  | { readonly resource: ApiResource }
  | { readonly operatorObject: OperatorObject }
  | OlmPart;

/** Where the operators of one namespace work: in all namespaces, in those that a label selector picks, or in these. */
export type OperatorTargets = "all" | "selected" | readonly string[];

/** These mean something only together, once all files are read. */
export type OlmPart =
  | { readonly operatorGroup: { readonly namespace: string; readonly targets: OperatorTargets } }
  | { readonly operator: Operator };

export interface Operator extends ObjectRef, Declared {
  readonly namespace: string;
  /** What the ClusterServiceVersion itself tells, for want of an OperatorGroup. */
  readonly targets?: OperatorTargets;
  /** The Roles and RoleBindings of its `permissions`. */
  readonly permissions: readonly RbacObject[];
}

export function snapshotOf(parts: Iterable<SnapshotPart>): Snapshot {
  const [roles, bindings]: [Role[], Binding[]] = [[], []];
  const [serviceAccounts, namespaces]: [ServiceAccount[], Namespace[]] = [[], []];
  const [workloads, resources]: [Workload[], ApiResource[]] = [[], []];
  const [groups, memberLists]: [GroupMembers[], MemberList[]] = [[], []];
  const operatorObjects: OperatorObject[] = [];
  for (const part of parts) {
    if ("rbac" in part) {
      if (isRole(part.rbac)) roles.push(part.rbac);
      else bindings.push(part.rbac);
    } else if ("account" in part) serviceAccounts.push(part.account);
    else if ("namespace" in part) namespaces.push(part.namespace);
    else if ("workload" in part) workloads.push(part.workload);
    else if ("group" in part) groups.push(part.group);
    else if ("memberList" in part) memberLists.push(part.memberList);
    else if ("resource" in part) resources.push(part.resource);
    else if ("operatorObject" in part) operatorObjects.push(part.operatorObject);
  }
  return {
    ...EMPTY_SNAPSHOT,
    roles,
    bindings,
    serviceAccounts,
    namespaces,
    workloads,
    resources,
    ...(groups.length > 0 && { groups }),
    ...(memberLists.length > 0 && { memberLists }),
    ...(operatorObjects.length > 0 && { operatorObjects }),
  };
}
