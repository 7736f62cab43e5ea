export { ApiClient } from "./client.ts";
export { ClusterError } from "./errors.ts";
export { type Context, loadKubeconfig, selectContext, fingerprintOf } from "./kubeconfig.ts";
export { loadSnapshot } from "./load.ts";
export { type MirrorOptions, Mirror } from "./mirror.ts";
export { type Review, whoAmI, reviewAccess } from "./reviews.ts";
