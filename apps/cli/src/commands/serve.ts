import { readPolicyFiles } from "@rolegraph/audit";
import { UserError } from "@rolegraph/rbac";
import { problemLines, tone } from "@rolegraph/reports";
import type { ContextProvider } from "@rolegraph/runtime";
import type { ServerOptions } from "@rolegraph/server";
import { hostingOf, type HostingOptions, withUserToken } from "@rolegraph/server/hosting";
import { InvalidArgumentError } from "commander";
import manifest from "../../../../package.json" with { type: "json" };
import type { CommandDefinition, Result } from "../command.ts";
import { isFleet } from "../fleet.ts";
import { withHosting } from "../hosting.ts";
import { type SourceOptions, withSource } from "../options.ts";
import { AUDIT_SCRIPT, HISTORY_SCRIPT, WEB_ROOT } from "../paths.ts";
import { providersOf } from "../providers.ts";
import { Run } from "../run.ts";

interface Options extends SourceOptions, HostingOptions {
  readonly port: number;
  readonly open: boolean;
}

function portNumber(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("A port is a number from 0 to 65535.");
}

async function sourcesOf(run: Run, { dataDir, ...options }: Options): Promise<ContextProvider[]> {
  // Without member lists the prefixes are for the viewers' names alone.
  const hasOwnPrefixes = options.userHeader !== undefined && !options.members;
  const sources = await providersOf(
    run,
    hasOwnPrefixes ? { ...options, userPrefix: undefined, groupPrefix: undefined } : options,
  );
  if (options.userHeader !== undefined && !sources.some(({ info }) => info.kind === "cluster"))
    throw new UserError(
      "--user-header needs a live cluster, whose API server tells what each viewer may read.",
      "Give a kubeconfig, and drop -f, --demo, --change and --delete.",
    );
  if (sources.length > 0) return sources;
  await run.terminal.write("No cluster is configured, so this is the demo cluster.\n");
  return providersOf(run, { ...options, demo: true });
}

/** A policy that cannot be read would show as no failed check. */
async function policyOf(run: Run, { policy }: Options): Promise<ServerOptions["policy"]> {
  if (!policy) return undefined;
  const texts = await run.policy(policy);
  const { problems } = readPolicyFiles(texts.policy.map((text, index) => ({ name: texts.file[index] ?? "", text })));
  run.warn(problemLines(problems));
  if (problems.some(({ severity }) => severity === "error"))
    throw new UserError("The policy has errors.", "Mend them, and try it with: rolegraph check --policy FILE");
  return texts;
}

async function serve(run: Run, options: Options): Promise<Result> {
  const { browserTarget, historyOptionsOf, isLoopback, startServer } = await import("@rolegraph/server");
  const { host, port, context, contexts } = options;
  const hosting = hostingOf(options, isLoopback(host));
  const sources = await sourcesOf(run, options);
  const served = {
    ...hosting,
    sources,
    onlyContexts: (context ?? contexts) === undefined ? undefined : sources.map(({ info }) => context ?? info.name),
    version: manifest.version,
    port,
    webRoot: WEB_ROOT,
    auditScript: AUDIT_SCRIPT,
    history: await historyOptionsOf(options, sources, isFleet(options), HISTORY_SCRIPT),
    policy: await policyOf(run, options),
  };
  const server = await startServer(withUserToken(served, options));
  for (const signal of ["SIGINT", "SIGTERM"] as const) process.once(signal, () => void server.close());
  // The address is printed, so a machine without a browser loses nothing.
  if (options.open && isLoopback(host))
    await import("open")
      .then(({ default: open }) => open(browserTarget(server.address)))
      .then(
        (child) => child.on("error", () => undefined),
        () => undefined,
      );
  return { lines: () => [["Rolegraph is at ", tone("bold", server.address)]] };
}

export const command: CommandDefinition<Options> = {
  description: "open the explorer in a browser (the default command)",
  examples: ["--demo", "serve --port 8080 --no-open --demo"],
  fleet: "own",
  flags(each) {
    each
      .option("--port <number>", "the port to listen on", portNumber, 7222)
      .option("--host <address>", "the address to listen on", "127.0.0.1")
      .option("--no-open", "do not open a browser");
    return withHosting(withSource(each, { past: false }));
  },
  run: serve,
};
