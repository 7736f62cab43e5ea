import {
  type ApiResource,
  type Binding,
  EMPTY_SNAPSHOT,
  type GroupMembers,
  isRole,
  type MemberList,
  type Namespace,
  type Role,
  type ServiceAccount,
  type Snapshot,
  type SourceLocation,
  type Workload,
} from "@rolegraph/rbac";
import type { FieldPath } from "../text/document.ts";
import { type Fields, InvalidField } from "./fields.ts";
import type { NameRule } from "./names.ts";
import type { OlmPart } from "./olm.ts";

/** What the reader of one object knows beside the object. */
export interface ReadContext {
  readonly kind: string;
  readonly version: string;
  readonly defaultNamespace: string;
  /** The object comes straight from an API server, so it counts as valid and its stored rules are enforced. */
  readonly live: boolean;
  sourceAt(path: FieldPath): SourceLocation | undefined;
}

/** What one object adds to a snapshot. */
export type SnapshotPart =
  | { readonly rbac: Role | Binding }
  | { readonly account: ServiceAccount }
  | { readonly namespace: Namespace }
  | { readonly workload: Workload }
  | { readonly group: GroupMembers }
  | { readonly memberList: MemberList }
  | { readonly resource: ApiResource }
  | OlmPart;

export type ObjectReader = (object: Fields, reading: ReadContext) => SnapshotPart[];

export function validate(reading: ReadContext, rule: NameRule, text: string, fields: Fields, ...path: FieldPath): void {
  const fault = reading.live ? undefined : rule(text);
  if (fault) throw new InvalidField([...fields.path, ...path], fault);
}

export function snapshotOf(parts: Iterable<SnapshotPart>): Snapshot {
  const [roles, bindings]: [Role[], Binding[]] = [[], []];
  const [serviceAccounts, namespaces]: [ServiceAccount[], Namespace[]] = [[], []];
  const [workloads, resources]: [Workload[], ApiResource[]] = [[], []];
  const [groups, memberLists]: [GroupMembers[], MemberList[]] = [[], []];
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
  };
}
