import { UserError } from "@rolegraph/rbac";

/** Why a cluster gave no answer, in words that are safe to show: they never hold a credential. */
export class ClusterError extends UserError {
  constructor(
    message: string,
    hint: string,
    /** The API server's status code, if it answered. */
    readonly apiStatus?: number,
  ) {
    super(message, hint, "cluster-failed");
  }
}

export class DroppedConnection extends ClusterError {}

export function codeOf(error: unknown): string {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : "unknown error";
}

/** The code of an answer that began and then fell silent. */
export const STALLED = "ESTALLED";

const NETWORK_CAUSES = new Map([
  ["ECONNREFUSED", "the connection was refused"],
  ["ECONNRESET", "the connection was dropped"],
  ["ENOTFOUND", "its name was not found"],
  ["EAI_AGAIN", "its name could not be looked up"],
  ["ETIMEDOUT", "it did not answer in time"],
  [STALLED, "its answer stopped halfway"],
  ["EHOSTUNREACH", "there is no route to it"],
  ["ENETUNREACH", "there is no route to it"],
]);

/** Without the password that a proxy's address may hold. */
function throughProxy(proxy: string | undefined): string {
  return proxy !== undefined && URL.canParse(proxy) ? ` through the proxy ${new URL(proxy).host}` : "";
}

export function connectionError(server: string, error: unknown, proxy?: string): ClusterError {
  if (error instanceof ClusterError) return error;
  const code = codeOf(error);
  if (/CERT|SSL|TLS|SIGNATURE|EPROTO/.test(code)) {
    return new ClusterError(
      `The secure connection to ${server} failed (${code}).`,
      "Check certificate-authority, tls-server-name and the client certificate in the kubeconfig.",
    );
  }
  // The proxy agent gives the proxy's status in no other form.
  const refusal = error instanceof Error ? /^Bad response: (\d+)$/.exec(error.message)?.[1] : undefined;
  const cause = refusal ? `the proxy answered with status ${refusal}` : NETWORK_CAUSES.get(code);
  return new (code === "ECONNRESET" ? DroppedConnection : ClusterError)(
    `Cannot reach ${server}${throughProxy(proxy)}: ${cause ?? `the connection failed (${code})`}.`,
    "Check that the cluster is running, and your VPN or proxy. kubectl version should fail in the same way.",
  );
}

export function statusError(server: string, status: number, message: string | undefined): ClusterError {
  if (status === 401) {
    return new ClusterError(
      `${server} refused the credentials.`,
      "Sign in again, or renew the token in the kubeconfig.",
      status,
    );
  }
  const hint = status === 403 ? "Ask a cluster administrator for that permission." : "Try again in a moment.";
  return new ClusterError(message ?? `${server} answered with status ${status}.`, hint, status);
}
