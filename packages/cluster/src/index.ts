export { ApiClient } from "./client.ts";
export { ClusterCache, type ClusterCacheOptions } from "./cluster-cache.ts";
export { fingerprintOf, loadKubeconfig, selectContext, type Context } from "./kubeconfig.ts";
export { loadSnapshot } from "./load.ts";
export { ALL_TYPES, RBAC_TYPES } from "./resource-types.ts";
export { reviewAccess, whoAmI, type SubjectAccessReviewStatus } from "./access-reviews.ts";
export { type ClusterIdentity, identifyCluster } from "./identity.ts";
