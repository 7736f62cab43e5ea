/** The options of `serve` that matter once others can reach the server. */
import { accessSync, constants, mkdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { codeOf, unreadable } from "@rolegraph/inputs";
import { UserError } from "@rolegraph/rbac";
import type { ServerOptions } from "@rolegraph/server";
import { type Command, InvalidArgumentError, Option } from "commander";
import { collect, collectList, keepOption } from "./options.ts";

const MIN_TOKEN_CHARS = 16;
const HOSTED_RATE_LIMIT = 3000;

export interface HostingOptions {
  readonly host: string;
  readonly tokenFile?: string;
  readonly authProxy?: boolean;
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

function wholeNumber(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number.");
}

function basePath(text: string): string {
  const parts = text.split("/").filter(Boolean);
  if (parts.every((part) => /^\w[\w.-]*$/.test(part))) return `/${parts.join("/")}`;
  throw new InvalidArgumentError('A base path has letters, digits, ".", "-" and "/", as in /tools/rolegraph.');
}

function headerName(text: string): string {
  if (/^[\w-]+$/.test(text)) return text;
  throw new InvalidArgumentError("Give the header's name alone, as in X-Forwarded-Email.");
}

export function withHosting(command: Command): Command {
  return command
    .optionsGroup("Hosting:")
    .option("--token-file <file>", "ask viewers for the token in this file (or set ROLEGRAPH_TOKEN)")
    .option("--auth-proxy", "an authenticating proxy is the only way to this server, so it needs no token")
    .option(
      "--user-header <name>",
      "answer each viewer with what their own RBAC lets them read; the proxy names them in this header",
      headerName,
    )
    .option("--group-header <name>", "the header in which the proxy lists the viewer's groups, with commas", headerName)
    .option(
      "--allowed-host <names>",
      "the host names under which it is reached (with commas, or repeated)",
      collectList,
    )
    .option(
      "--trust-proxy <count>",
      "how many proxies in front set X-Forwarded-For (default: 1 with --auth-proxy, else 0)",
      wholeNumber,
    )
    .option("--base-path <path>", "serve under this path", basePath, "/")
    .option(
      "--rate-limit <number>",
      `requests a minute from one viewer or address; 0 is none (default: ${HOSTED_RATE_LIMIT}, and 0 on loopback)`,
      wholeNumber,
    )
    .option("--data-dir <folder>", "store short links in this folder, and read the history there")
    .option("--history", "record the current context, or those of --contexts, on every change")
    .addOption(keepOption())
    .option("--metrics-token-file <file>", "open /metrics to the bearer of the token in this file")
    .option("--policy <file>", "tell on /metrics which checks of this policy file fail (repeatable)", collect)
    .option("--data-quota <mebibytes>", "the room for all short links", wholeNumber, 1024)
    .addOption(
      new Option(
        "--log-level <level>",
        "of the JSON log on standard error (default: info, and error on loopback without --user-header)",
      ).choices(["debug", "info", "warn", "error", "silent"]),
    );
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
      "Any client can send a header, so --user-header needs a proxy that is the only way to this server.",
      "Put one in front, and add --auth-proxy.",
    );
  return { user: userHeader, groups: groupHeader, userPrefix, groupPrefix };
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
  if (!loopback && token === undefined && !authProxy) {
    throw new UserError(
      `Anyone who can reach ${host} would see all that this server's account sees.`,
      "Set ROLEGRAPH_TOKEN or --token-file, or pass --auth-proxy if an authenticating proxy is the only way in.",
    );
  }
  return {
    host,
    token,
    viewers,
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
