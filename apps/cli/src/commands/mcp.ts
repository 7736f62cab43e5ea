import { type SourceOptions, withExamples, withFleet, withSource } from "../options.ts";
import { AUDIT_SCRIPT } from "../paths.ts";
import { providersOf } from "../providers.ts";
import { refuseSecondStdin } from "../source.ts";
import { UserError } from "@rolegraph/rbac";
import { Command } from "commander";
import manifest from "../../../../package.json" with { type: "json" };

async function mcp(options: SourceOptions): Promise<void> {
  refuseSecondStdin(["-"], options.filename, options.change, options.members);
  const [{ Contexts, FullAccess }, { serveMcp }] = await Promise.all([
    import("@rolegraph/runtime"),
    import("../mcp/server.ts"),
  ]);
  const sources = await providersOf("mcp", options);
  if (sources.length === 0)
    throw new UserError("No cluster is configured.", "Give a kubeconfig, manifests with -f, or --demo.");
  const contexts = new Contexts(sources, { auditScript: AUDIT_SCRIPT, onOpenFailed: () => undefined });
  await serveMcp(new FullAccess(contexts), manifest.version).finally(() => contexts.close());
}

export function mcpCommand(): Command {
  const command = new Command("mcp").description(
    "offer every question to an assistant, as an MCP server on standard input and output",
  );
  return withExamples(withFleet(withSource(command)), "mcp", "mcp -f deploy/", "mcp --context prod").action(mcp);
}
