/** Checks the options that matter once others can reach the server, and gives their defaults. */
import { accessSync, constants, mkdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { codeOf, unreadable } from "@rolegraph/inputs";
import { UserError } from "@rolegraph/rbac";
import { addressTestOf } from "./proxy.ts";
import type { ServerOptions } from "./server.ts";
import { userToken } from "./user-token.ts";

const MIN_TOKEN_CHARS = 16;
export const HOSTED_RATE_LIMIT = 3000;

export interface HostingOptions {
  readonly host: string;
  readonly tokenFile?: string;
  /** False with --no-token. */
  readonly token?: boolean;
  readonly authProxy?: boolean;
  readonly proxyAddress?: string[];
  readonly userHeader?: string;
  readonly groupHeader?: string;
  readonly userPrefix?: string;
  readonly groupPrefix?: string;
  readonly metricsTokenFile?: string;
  readonly policy?: string[];
  readonly allowedHost?: string[];
  readonly trustProxy?: number;
  readonly basePath: string;
  readonly rateLimit?: number;
  readonly dataDir?: string;
  readonly dataQuota: number;
  readonly history?: boolean;
  readonly keep?: number;
  readonly logLevel?: string;
}

function tokenOf(tokenFile: string | undefined, fallback?: string): string | undefined {
  let token = fallback;
  try {
    if (tokenFile !== undefined) token = readFileSync(tokenFile, "utf8");
  } catch (error) {
    throw unreadable(tokenFile ?? "", error);
  }
  // An empty one is more likely a secret that failed to load than a wish for no sign-in.
  if (token === undefined || token.trim().length >= MIN_TOKEN_CHARS) return token?.trim();
  throw new UserError(`The token has fewer than ${MIN_TOKEN_CHARS} characters.`, "Make one with: openssl rand -hex 32");
}

export function dataFolder(given: string): string {
  try {
    mkdirSync(given, { recursive: true });
    accessSync(given, constants.W_OK);
    return path.resolve(given);
  } catch (error) {
    throw new UserError(`Cannot write to ${given} (${codeOf(error) ?? "unknown error"}).`, "Check --data-dir.");
  }
}

function viewersOf({
  authProxy,
  userHeader,
  groupHeader,
  userPrefix,
  groupPrefix,
}: HostingOptions): ServerOptions["viewers"] {
  if (userHeader === undefined && groupHeader === undefined) return undefined;
  if (userHeader === undefined)
    throw new UserError(
      "--group-header tells a viewer's groups, and nothing tells the viewer.",
      "Add --user-header NAME.",
    );
  if (!authProxy)
    throw new UserError(
      "Any client can send a header, so --user-header needs an authenticating proxy.",
      "Put one in front, and add --auth-proxy.",
    );
  return { user: userHeader, groups: groupHeader, userPrefix, groupPrefix };
}

function proxyOf({ authProxy, proxyAddress, host }: HostingOptions, loopback: boolean): ServerOptions["isProxy"] {
  if (!authProxy && proxyAddress)
    throw new UserError("--proxy-address names an authenticating proxy.", "Add --auth-proxy.");
  if (authProxy && !loopback && !proxyAddress)
    throw new UserError(
      `Anyone who can reach ${host} could pass for the proxy.`,
      "Name the proxy with --proxy-address, or run it beside Rolegraph and use --host 127.0.0.1.",
    );
  return authProxy ? addressTestOf(proxyAddress) : undefined;
}

/** The server's options with the user's own token, unless something else guards it or it has nothing to guard. */
export function withUserToken(
  server: ServerOptions,
  options: HostingOptions & Readonly<Partial<Record<"change" | "members", unknown>>>,
): ServerOptions {
  const { change, members, dataDir, policy } = options;
  const isOnlyDemo =
    server.sources.every(({ info }) => info.kind === "demo") && (change ?? members ?? dataDir ?? policy) === undefined;
  if (isOnlyDemo || options.token === false || options.authProxy || server.token !== undefined) return server;
  return { ...server, token: userToken(), isUserToken: true };
}

export function hostingOf(
  options: HostingOptions,
  loopback: boolean,
): Omit<ServerOptions, "sources" | "port" | "version" | "webRoot" | "auditScript"> {
  const { host, authProxy, allowedHost = [], dataDir } = options;
  const [token, viewers] = [tokenOf(options.tokenFile, process.env.ROLEGRAPH_TOKEN), viewersOf(options)];
  if (options.history && dataDir === undefined)
    throw new UserError("--history needs a folder to record in.", "Add --data-dir FOLDER.");
  if (options.keep !== undefined && !options.history)
    throw new UserError("--keep prunes what is being recorded.", "Add --history.");
  if (options.token === false && !loopback)
    throw new UserError(`--no-token is for loopback, and others can reach ${host}.`, "Drop --no-token or --host.");
  if (options.token === false && token !== undefined)
    throw new UserError("--no-token is given, and so is a token.", "Drop it, or --token-file and ROLEGRAPH_TOKEN.");
  if (!loopback && token === undefined && !authProxy) {
    throw new UserError(
      `Anyone who can reach ${host} would see all that this server's account sees.`,
      "Set ROLEGRAPH_TOKEN or --token-file, or put an authenticating proxy in front and pass --auth-proxy.",
    );
  }
  return {
    host,
    token,
    viewers,
    isProxy: proxyOf(options, loopback),
    metricsToken: tokenOf(options.metricsTokenFile),
    basePath: options.basePath,
    allowedHosts: [...allowedHost, host].map((name) => name.toLowerCase().replace(/(?<!:.*):\d+$/, "")),
    trustedProxies: options.trustProxy ?? Number(authProxy === true),
    rateLimit: options.rateLimit ?? (loopback ? 0 : HOSTED_RATE_LIMIT),
    links:
      dataDir === undefined ? undefined : { folder: dataFolder(dataDir), quotaBytes: options.dataQuota * 1024 * 1024 },
    logLevel: options.logLevel ?? (loopback && !viewers ? "error" : "info"),
  };
}
