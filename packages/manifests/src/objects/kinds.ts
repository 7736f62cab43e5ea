import { getOrCreate, type OperatorDescription, RBAC_GROUP } from "@rolegraph/rbac";
import { operatorObjectOf } from "../operators/objects.ts";
import { readCustomResourceDefinition, readNamespaceObject, readServiceAccount, workloadReader } from "./core.ts";
import { readClusterConfig } from "./eksctl.ts";
import { Fields } from "./fields.ts";
import type { ObjectReader } from "./object-reader.ts";
import { readClusterServiceVersion, readOperatorGroup } from "./olm.ts";
import { readOpenShiftBinding, readOpenShiftGroup, readOpenShiftRole } from "./openshift-rbac.ts";
import { readBinding, readRole } from "./rbac.ts";
import { readSecurityContextConstraints } from "./scc.ts";
import type { SnapshotPart } from "./snapshot-part.ts";

export const RBAC_KINDS: readonly string[] = ["ClusterRole", "Role", "ClusterRoleBinding", "RoleBinding"];

const POD_TEMPLATE = ["spec", "template", "spec"];

/** API groups, kinds, and their reader. OpenShift 3 served its own kinds without a group as well. */
const TABLE: readonly [readonly string[], readonly string[], ObjectReader][] = [
  [[RBAC_GROUP], ["Role", "ClusterRole"], readRole],
  [[RBAC_GROUP], ["RoleBinding", "ClusterRoleBinding"], readBinding],
  [["authorization.openshift.io", ""], ["Role", "ClusterRole"], readOpenShiftRole],
  [["authorization.openshift.io", ""], ["RoleBinding", "ClusterRoleBinding"], readOpenShiftBinding],
  [[""], ["ServiceAccount"], readServiceAccount],
  [[""], ["Namespace"], readNamespaceObject],
  [[""], ["Pod"], workloadReader("spec")],
  [[""], ["ReplicationController"], workloadReader(...POD_TEMPLATE)],
  [["apps", "extensions"], ["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"], workloadReader(...POD_TEMPLATE)],
  [["batch"], ["Job"], workloadReader(...POD_TEMPLATE)],
  [["batch"], ["CronJob"], workloadReader("spec", "jobTemplate", ...POD_TEMPLATE)],
  [["apps.openshift.io", ""], ["DeploymentConfig"], workloadReader(...POD_TEMPLATE)],
  [["apiextensions.k8s.io"], ["CustomResourceDefinition"], readCustomResourceDefinition],
  [["operators.coreos.com"], ["ClusterServiceVersion"], readClusterServiceVersion],
  [["operators.coreos.com"], ["OperatorGroup"], readOperatorGroup],
  [["user.openshift.io", ""], ["Group"], readOpenShiftGroup],
  [["security.openshift.io", ""], ["SecurityContextConstraints"], readSecurityContextConstraints],
  [["eksctl.io"], ["ClusterConfig"], readClusterConfig],
];

const READERS = new Map<string, Map<string, ObjectReader>>();
for (const [groups, kinds, reader] of TABLE) {
  for (const kind of kinds)
    for (const group of groups) getOrCreate(READERS, kind, () => new Map<string, ObjectReader>()).set(group, reader);
}

export function readerOf(group: string, kind: string): ObjectReader | undefined {
  return READERS.get(kind)?.get(group);
}

export function isReadKind(kind: string): boolean {
  return READERS.has(kind);
}

/** What an item of an API server's list adds to a snapshot. Everything else in it is dropped. */
export function readLiveObject(
  group: string,
  kind: string,
  item: Readonly<Record<string, unknown>>,
  operators?: readonly OperatorDescription[],
): SnapshotPart[] {
  const operatorObject =
    group.includes(".") && group !== RBAC_GROUP && operatorObjectOf(item, { group, kind }, operators, "");
  const reading = { kind, version: "v1", defaultNamespace: "default", live: true, operators };
  const parts = readerOf(group, kind)?.(new Fields(item), reading) ?? [];
  // What OLM makes of an OperatorGroup is in the cluster already.
  return operatorObject ? [...parts.filter((part) => "rbac" in part), { operatorObject }] : parts;
}
