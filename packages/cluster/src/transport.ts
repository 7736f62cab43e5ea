import type { Agent, OutgoingHttpHeaders } from "node:http";
import type { RequestOptions } from "node:https";
import { createSecureContext, type SecureContext, type SecureContextOptions } from "node:tls";
import type { Cluster, User } from "@kubernetes/client-node";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { systemAuthorities } from "./trust.ts";

export type Transport = Omit<RequestOptions, "headers" | "agent"> & {
  headers?: OutgoingHttpHeaders;
  agent?: Agent;
  secureContext?: SecureContext;
};

/** Request options for a server, with an agent that goes through its HTTP or SOCKS proxy. */
export async function transportTo(
  cluster: Omit<Cluster, "name">,
  env: NodeJS.ProcessEnv,
  user: Omit<User, "name"> = {},
): Promise<Transport> {
  // For kubectl, socks5 leaves the server's name to the proxy, which the library calls socks5h.
  const proxyUrl = cluster.proxyUrl?.replace(/^socks5:/i, "socks5h:");
  const config = new KubeConfig();
  config.loadFromClusterAndUser({ name: "cluster", ...cluster, proxyUrl }, { name: "user", ...user });
  const options: Transport = {};
  await config.applyToHTTPSOptions(options);
  const { agent, ca, cert, key } = options;
  // Go takes any certificate of the chain as its anchor, and so an intermediate authority too.
  const contextWith = (authorities: SecureContextOptions["ca"]): SecureContext =>
    createSecureContext({ ca: authorities, cert, key, allowPartialTrustChain: true });
  if (proxyUrl?.startsWith("https:")) {
    const secureContext = contextWith([ca ?? [], systemAuthorities(env)].flat());
    Object.assign(agent ?? {}, {
      proxyRequestOptions: { secureContext, rejectUnauthorized: options.rejectUnauthorized },
    });
  }
  if (!cluster.server.startsWith("https:")) return options;
  // Made here, a damaged key is an error. Behind a proxy it would throw inside an event handler, and end the process.
  return { ...options, secureContext: contextWith(ca ?? (cluster.skipTLSVerify ? undefined : systemAuthorities(env))) };
}

/** Closes an agent's idle connections now, and the others when their requests end. */
export function retire(agent: Agent | undefined): void {
  Object.assign(agent ?? {}, { keepAlive: false });
  for (const socket of Object.values(agent?.freeSockets ?? {}).flat()) socket?.destroy();
}
