import { operatorKindsOf } from "@rolegraph/manifests";
import { type ApiResource, type OperatorDescription, RBAC_GROUP } from "@rolegraph/rbac";

/** One of the lists that a snapshot is made of. */
export interface ResourceType {
  readonly group: string;
  readonly resource: string;
  readonly kind: string;
  readonly namespaced: boolean;
  /** Only the objects' metadata is asked for. */
  readonly metadataOnly?: boolean;
  /** By default v1. */
  readonly version?: string;
  /** It is listed only where it is served. */
  readonly isOptional?: boolean;
}

/** Enough to decide any request. */
export const RBAC_TYPES: readonly ResourceType[] = [
  { group: RBAC_GROUP, resource: "clusterroles", kind: "ClusterRole", namespaced: false },
  { group: RBAC_GROUP, resource: "clusterrolebindings", kind: "ClusterRoleBinding", namespaced: false },
  { group: RBAC_GROUP, resource: "roles", kind: "Role", namespaced: true },
  { group: RBAC_GROUP, resource: "rolebindings", kind: "RoleBinding", namespaced: true },
];

/** What Rolegraph lists in every cluster. */
export const ALL_TYPES: readonly ResourceType[] = [
  ...RBAC_TYPES,
  { group: "", resource: "namespaces", kind: "Namespace", namespaced: false, metadataOnly: true },
  { group: "", resource: "serviceaccounts", kind: "ServiceAccount", namespaced: true },
  { group: "", resource: "pods", kind: "Pod", namespaced: true },
  { group: "", resource: "replicationcontrollers", kind: "ReplicationController", namespaced: true },
  { group: "apps", resource: "deployments", kind: "Deployment", namespaced: true },
  { group: "apps", resource: "statefulsets", kind: "StatefulSet", namespaced: true },
  { group: "apps", resource: "daemonsets", kind: "DaemonSet", namespaced: true },
  { group: "apps", resource: "replicasets", kind: "ReplicaSet", namespaced: true },
  { group: "batch", resource: "jobs", kind: "Job", namespaced: true },
  { group: "batch", resource: "cronjobs", kind: "CronJob", namespaced: true },
];

const DEFINITIONS: ResourceType = {
  group: "apiextensions.k8s.io",
  resource: "customresourcedefinitions",
  kind: "CustomResourceDefinition",
  namespaced: false,
  isOptional: true,
};

const GROUPS: ResourceType = {
  group: "user.openshift.io",
  resource: "groups",
  kind: "Group",
  namespaced: false,
  isOptional: true,
};

/** The further lists of a cluster that serves these resources. Schemas are large, so they are read only where there are custom groups. */
export function optionalTypesFor(
  resources: readonly ApiResource[],
  operators?: readonly OperatorDescription[],
): ResourceType[] {
  const kinds: ResourceType[] = operatorKindsOf(operators).flatMap(({ group, version, kind, resource }) => {
    const served = resources.find((each) => each.group === group && each.name === resource);
    return served ? { group, version, kind, resource, namespaced: served.namespaced, isOptional: true } : [];
  });
  if (resources.some(({ group, name }) => group === GROUPS.group && name === GROUPS.resource)) kinds.push(GROUPS);
  const hasCustom = resources.some(({ group }) => group.includes(".") && !group.endsWith(".k8s.io"));
  return hasCustom ? [DEFINITIONS, ...kinds] : kinds;
}

export function pathOf({ group, resource, version = "v1" }: ResourceType, namespace: string | undefined): string {
  const scope = namespace === undefined ? "" : `/namespaces/${encodeURIComponent(namespace)}`;
  return `${group === "" ? "/api" : `/apis/${group}`}/${version}${scope}/${resource}`;
}

export function acceptOf({ metadataOnly }: ResourceType, shape: "List" | ""): string | undefined {
  return metadataOnly
    ? `application/json;as=PartialObjectMetadata${shape};g=meta.k8s.io;v=v1,application/json`
    : undefined;
}
