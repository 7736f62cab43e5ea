export { ApiClient } from "./client.ts";
export { ClusterCache, type ClusterCacheOptions } from "./cluster-cache.ts";
export { type Context, fingerprintOf, loadKubeconfig, selectContext } from "./kubeconfig.ts";
export { loadSnapshot } from "./load.ts";
export { ALL_TYPES, pathOf, RBAC_TYPES } from "./resource-types.ts";
export { type Review, reviewAccess, whoAmI } from "./reviews.ts";
