import { UserError } from "@rolegraph/rbac";
import type { ContextProvider } from "@rolegraph/runtime";
import type { ServerOptions } from "@rolegraph/server";
import { unwrap } from "@rolegraph/sources";
import { Command, InvalidArgumentError } from "commander";
import manifest from "../../../../package.json" with { type: "json" };
import { codeOf } from "../failure.ts";
import { isFleet } from "../fleet/command.ts";
import { hostingOf, type HostingOptions, withHosting } from "../hosting.ts";
import { membersOfOptions } from "../members.ts";
import { type SourceOptions, withExamples, withFleet, withSource } from "../options.ts";
import { reportProblems } from "../output/problems.ts";
import { print, tone } from "../output/terminal.ts";
import { AUDIT_SCRIPT, HISTORY_SCRIPT, WEB_ROOT } from "../paths.ts";
import { load, loadQuietly } from "../source.ts";

interface Options extends SourceOptions, HostingOptions {
  readonly port: number;
  readonly open: boolean;
}

function portNumber(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("A port is a number from 0 to 65535.");
}

async function sourcesOf({ dataDir, ...options }: Options): Promise<ContextProvider[]> {
  const { clusterProvider, fixedProvider } = await import("@rolegraph/runtime");
  const fleet = isFleet(options) ? await (await import("../fleet/members.ts")).fleetOf("serve", options) : undefined;
  if (fleet && options.filename) {
    return [...fleet].map(([name, own], index) =>
      fixedProvider(
        { name, kind: "files", current: index === 0, namespace: "default" },
        async () => (await loadQuietly({ ...options, ...own }, "all")).state,
      ),
    );
  }
  if (options.filename ?? options.demo ?? options.change ?? options.delete) {
    const { state, comparison, namespace } = await load(options, "all");
    const name = options.demo ? "demo" : "files";
    return [fixedProvider({ name, kind: name, current: true, namespace }, () => Promise.resolve(comparison ?? state))];
  }
  const { loadKubeconfig, selectContext } = await import("@rolegraph/cluster");
  const kubeconfig = loadKubeconfig(options.kubeconfig);
  const contexts = kubeconfig.contexts.filter(({ name }) => fleet?.has(name) ?? true);
  if (contexts.length === 0 && options.kubeconfig === undefined && options.context === undefined) {
    print(["No cluster is configured, so this is the demo cluster."]);
    return sourcesOf({ ...options, demo: true });
  }
  // Without a usable current context none is opened, and the app asks for one.
  const current =
    options.context === undefined && contexts.length > 0
      ? kubeconfig.current
      : selectContext(kubeconfig, options.context).name;
  const members = await membersOfOptions(options);
  reportProblems(members?.problems ?? []);
  return contexts.map((context) =>
    clusterProvider(context, context.name === current, {
      namespaces: options.namespaces,
      members,
      ...(options.timeout && { timeoutSeconds: options.timeout }),
    }),
  );
}

async function historyOf(options: Options, sources: readonly ContextProvider[]): Promise<ServerOptions["history"]> {
  const { dataDir, history, keep: keepMs } = options;
  const demo = dataDir === undefined ? sources.find(({ info }) => info.kind === "demo") : undefined;
  const { state, comparison } = demo ? unwrap(await demo.read()) : {};
  const folder = state
    ? await (await import("../demo-history.ts")).recordDemoPast(comparison?.before ?? state)
    : dataDir;
  const recorded = sources
    .filter(({ info }) => history && (info.current || isFleet(options)))
    .map(({ info }) => info.name);
  if (history && recorded.length === 0)
    throw new UserError(
      "The kubeconfig has no current context to record.",
      "Pass --context, --contexts or --all-contexts.",
    );
  return folder === undefined ? undefined : { folder, script: HISTORY_SCRIPT, recorded, keepMs };
}

async function serve(options: Options): Promise<void> {
  const { isLoopback, startServer } = await import("@rolegraph/server");
  const { host, port } = options;
  const hosting = hostingOf(options, isLoopback(host));
  const sources = await sourcesOf(options);
  const server = await startServer({
    ...hosting,
    sources,
    version: manifest.version,
    port,
    webRoot: WEB_ROOT,
    auditScript: AUDIT_SCRIPT,
    history: await historyOf(options, sources),
  }).catch((error: unknown) => {
    const code = codeOf(error);
    if (code === undefined) throw error;
    if (code === "EADDRINUSE")
      throw new UserError(
        `Port ${port} is in use, perhaps by another Rolegraph.`,
        "Choose another with --port, or any free one with --port 0.",
      );
    throw new UserError(`Cannot listen on ${host}:${port} (${code}).`, "Check --host and --port.");
  });
  print([["Rolegraph is at ", tone("bold", server.url)]]);
  for (const signal of ["SIGINT", "SIGTERM"] as const) process.once(signal, () => void server.close());
  // The address is printed, so a machine without a browser loses nothing.
  if (options.open && isLoopback(host))
    await (await import("open")).default(server.url).then(
      (child) => child.on("error", () => undefined),
      () => undefined,
    );
}

export function serveCommand(): Command {
  const command = new Command("serve")
    .description("open the explorer in a browser (the default command)")
    .option("--port <number>", "the port to listen on", portNumber, 7222)
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--no-open", "do not open a browser");
  return withExamples(
    withHosting(withFleet(withSource(command, { past: false }))),
    "",
    "--demo",
    "serve -f deploy/ --port 8080",
    "serve --host 0.0.0.0 --token-file token --allowed-host rbac.example.com",
  ).action(serve);
}
