import { BlockList, isIP } from "node:net";

function hostOf(server: URL): string {
  return server.hostname.replace(/^\[|\]$/g, "");
}

export function isLoopback(server: URL): boolean {
  return /^(localhost|127(\.\d+){3}|::1)$/.test(hostOf(server));
}

/** The proxy that kubectl would take from the environment. Unlike most Node tools, it knows address ranges. */
export function proxyFromEnvironment(server: URL, env: NodeJS.ProcessEnv): string | undefined {
  const variable = (name: string): string | undefined => [env[name], env[name.toLowerCase()]].find(Boolean);
  const proxy = variable(server.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY");
  if (!proxy || isLoopback(server)) return undefined;
  const exceptions = (variable("NO_PROXY") ?? "")
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  if (exceptions.some((exception) => exempts(exception, server))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

function exempts(exception: string, server: URL): boolean {
  const host = hostOf(server);
  if (exception === "*" || exception === host) return true;
  const [network = "", bits] = exception.split("/");
  if (bits !== undefined) {
    const version = isIP(network);
    if (version === 0 || isIP(host) !== version || !/^\d+$/.test(bits) || Number(bits) > (version === 4 ? 32 : 128))
      return false;
    const [range, family] = [new BlockList(), version === 4 ? "ipv4" : "ipv6"] as const;
    range.addSubnet(network, Number(bits), family);
    return range.check(host, family);
  }
  const [, domain = "", port] = /^\*?(.*?)(?::(\d+))?$/.exec(exception) ?? [];
  if (port !== undefined && port !== (server.port || (server.protocol === "https:" ? "443" : "80"))) return false;
  if (isIP(host) !== 0) return domain === server.hostname;
  return host === domain || host.endsWith(domain.startsWith(".") ? domain : `.${domain}`);
}
