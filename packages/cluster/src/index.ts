export { ApiClient } from "./client.ts";
export { ClusterError } from "./errors.ts";
export { fingerprintOf, loadKubeconfig, selectContext, type Context } from "./kubeconfig.ts";
export { loadSnapshot } from "./load.ts";
export { Mirror, type MirrorOptions } from "./mirror.ts";
export { reviewAccess, whoAmI, type Review } from "./reviews.ts";
