import { UsageLog } from "@rolegraph/audit";
import type { ToolSet } from "@rolegraph/questions";
import { UserError } from "@rolegraph/rbac";
import { Option } from "commander";
import manifest from "../../../../package.json" with { type: "json" };
import { AUDIT_LOG_FORMATS, readLogs } from "../audit-logs.ts";
import type { CommandDefinition } from "../command.ts";
import { isFleet } from "../fleet.ts";
import type { McpOptions } from "../mcp/server.ts";
import { collect, type SourceOptions, withSource } from "../options.ts";
import { AUDIT_SCRIPT } from "../paths.ts";
import { providersOf } from "../providers.ts";

type Options = SourceOptions & { readonly tools: ToolSet; readonly auditLog?: string[] };

/** A cluster, or one of a fleet, has the history of its own name. Manifests have that of `named`, or the only one recorded. */
async function historyIn(
  folder: string,
  named: string | undefined,
  inFleet: boolean,
): Promise<McpOptions["openHistory"]> {
  const { HistoryDatabase, openHistory } = await import("@rolegraph/history");
  // A wrong folder is refused now, and not in the assistant's first call.
  (await HistoryDatabase.open(folder)).close();
  return ({ kind, name }) => openHistory(folder, kind === "cluster" || inFleet ? name : named);
}

export const command: CommandDefinition<Options> = {
  description: "offer the questions to an assistant, as an MCP server on standard input and output",
  examples: ["mcp --demo", "mcp --tools all --demo"],
  fleet: "own",
  flags(each) {
    const tools = new Option("--tools <set>", "the tools that an assistant needs most, or every question");
    each
      .addOption(tools.choices(["default", "all"]).default("default"))
      .option("--audit-log <file>", `add the tool usage: ${AUDIT_LOG_FORMATS}`, collect);
    return withSource(each);
  },
  async run(run, options) {
    const { dataDir, tools } = options;
    // The protocol has standard input, so no source may.
    run.files.stream("-");
    const [{ Contexts, FullAccess }, { serveMcp }] = await Promise.all([
      import("@rolegraph/runtime"),
      import("../mcp/server.ts"),
    ]);
    const sources = await providersOf(run, options.at === undefined ? { ...options, dataDir: undefined } : options);
    if (sources.length === 0)
      throw new UserError("No cluster is configured.", "Give a kubeconfig, manifests with -f, or --demo.");
    const auditLog = options.auditLog && (await readLogs(run, options.auditLog, new UsageLog(true)));
    const openHistory = dataDir === undefined ? undefined : await historyIn(dataDir, options.context, isFleet(options));
    const contexts = new Contexts(sources, { auditScript: AUDIT_SCRIPT, onOpenFailed: () => undefined });
    await serveMcp(new FullAccess(contexts), { version: manifest.version, tools, auditLog, openHistory }).finally(() =>
      contexts.close(),
    );
    return {};
  },
};
