import type { Agent, OutgoingHttpHeaders } from "node:http";
import type { RequestOptions } from "node:https";
import { createSecureContext } from "node:tls";
import type { Cluster, User } from "@kubernetes/client-node";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";

export type Transport = Omit<RequestOptions, "headers" | "agent"> & { headers?: OutgoingHttpHeaders; agent?: Agent };

/** Request options for a server, with an agent that goes through its HTTP or SOCKS proxy. */
export async function transportTo(cluster: Omit<Cluster, "name">, user: Omit<User, "name"> = {}): Promise<Transport> {
  const config = new KubeConfig();
  config.loadFromClusterAndUser({ name: "cluster", ...cluster }, { name: "user", ...user });
  const options: Transport = {};
  await config.applyToHTTPSOptions(options);
  // Behind a proxy a damaged key would otherwise throw inside an event handler, and end the process.
  if (options.cert ?? options.key) createSecureContext({ cert: options.cert, key: options.key });
  return options;
}

/** Closes an agent's idle connections now, and the others when their requests end. */
export function retire(agent: Agent | undefined): void {
  Object.assign(agent ?? {}, { keepAlive: false });
  for (const socket of Object.values(agent?.freeSockets ?? {}).flat()) socket?.destroy();
}
