export { ApiClient } from "./client.ts";
export { discover } from "./discovery.ts";
export { ClusterError } from "./errors.ts";
export { type Context, type Kubeconfig, loadKubeconfig, selectContext, fingerprintOf } from "./kubeconfig.ts";
export { type ClusterOptions, loadSnapshot } from "./load.ts";
export { type MirrorOptions, type Health, Mirror } from "./mirror.ts";
export { type Review, whoAmI, reviewAccess } from "./reviews.ts";
