import { codeOf } from "../failure.ts";
import { hostingOf, type HostingOptions, withHosting } from "../hosting.ts";
import { membersOfOptions } from "../members.ts";
import { type SourceOptions, withExamples, withSource } from "../options.ts";
import { reportProblems } from "../output/problems.ts";
import { print, tone } from "../output/terminal.ts";
import { AUDIT_SCRIPT, WEB_ROOT } from "../paths.ts";
import { load } from "../source.ts";
import { UserError } from "@rolegraph/rbac";
import type { ContextProvider } from "@rolegraph/runtime";
import { Command, InvalidArgumentError } from "commander";
import manifest from "../../../../package.json" with { type: "json" };

interface Options extends SourceOptions, HostingOptions {
  readonly port: number;
  readonly open: boolean;
}

function portNumber(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("A port is a number from 0 to 65535.");
}

async function sourcesOf(options: Options): Promise<ContextProvider[]> {
  const { clusterProvider, fixedProvider } = await import("@rolegraph/runtime");
  if (options.filename ?? options.demo ?? options.change ?? options.delete) {
    const { state, comparison, namespace } = await load(options, "all");
    return [fixedProvider(options.demo ? "demo" : "files", comparison ?? state, namespace)];
  }
  const { loadKubeconfig, selectContext } = await import("@rolegraph/cluster");
  const kubeconfig = loadKubeconfig(options.kubeconfig);
  const { contexts } = kubeconfig;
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
    clusterProvider(context, context.name === current, { namespaces: options.namespaces, members }),
  );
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
    withHosting(withSource(command)),
    "",
    "--demo",
    "serve -f deploy/ --port 8080",
    "serve --host 0.0.0.0 --token-file token --allowed-host rbac.example.com",
  ).action(serve);
}
