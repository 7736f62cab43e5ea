import { ApiClient } from "./client.ts";
import { type Context, fingerprintOf } from "./kubeconfig.ts";
import { hasStatus, listAt, textAt } from "./listing.ts";
/** What tells one cluster from another, whatever its context is called. */
export interface ClusterIdentity {
  /** Of the server's address and certificate authority. */
  readonly fingerprint?: string;
  /** Of the Namespace kube-system. It outlives a new address or certificate, and changes when the cluster is made anew. */
  readonly uid?: string;
}

export async function identifyCluster(context: Context, client = new ApiClient(context)): Promise<ClusterIdentity> {
  const list = await client
    .get("/api/v1/namespaces?fieldSelector=metadata.name%3Dkube-system")
    .catch((error: unknown) => {
      if (!hasStatus(error, 403, 404)) throw error;
    });
  return { fingerprint: fingerprintOf(context), uid: textAt(listAt(list, "items")[0], "metadata", "uid") || undefined };
}
