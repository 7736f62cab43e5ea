import { UserError } from "@rolegraph/rbac";
import manifest from "../../../../package.json" with { type: "json" };
import type { CommandDefinition } from "../command.ts";
import { withSource } from "../options.ts";
import { AUDIT_SCRIPT } from "../paths.ts";
import { providersOf } from "../providers.ts";

export const command: CommandDefinition = {
  description: "offer every question to an assistant, as an MCP server on standard input and output",
  examples: ["mcp", "mcp -f deploy/", "mcp --context prod"],
  fleet: "own",
  flags: withSource,
  async run(run, options) {
    // The protocol has standard input, so no source may.
    run.files.stream("-");
    const [{ Contexts, FullAccess }, { serveMcp }] = await Promise.all([
      import("@rolegraph/runtime"),
      import("../mcp/server.ts"),
    ]);
    const sources = await providersOf(run, options);
    if (sources.length === 0)
      throw new UserError("No cluster is configured.", "Give a kubeconfig, manifests with -f, or --demo.");
    const contexts = new Contexts(sources, { auditScript: AUDIT_SCRIPT, onOpenFailed: () => undefined });
    await serveMcp(new FullAccess(contexts), manifest.version).finally(() => contexts.close());
    return {};
  },
};
