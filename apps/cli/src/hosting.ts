/** The options of `serve` that matter once others can reach the server. */
import { HOSTED_RATE_LIMIT } from "@rolegraph/server/hosting";
import { type Command, InvalidArgumentError, Option } from "commander";
import { collect, collectList, keepOption } from "./options.ts";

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
    .option("--no-token", "on loopback, let every user of this machine in")
    .option("--auth-proxy", "answer only an authenticating proxy, which needs no token")
    .option(
      "--proxy-address <addresses>",
      "the proxy's IP addresses or networks, with commas (default: loopback)",
      collectList,
    )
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
