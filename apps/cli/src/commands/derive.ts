import { CURRENT_DEFAULTS } from "@rolegraph/defaults";
import { ask } from "@rolegraph/questions";
import { partialWarning } from "@rolegraph/rbac";
import { indented, warningLine } from "@rolegraph/reports";
import { Option } from "commander";
import type { CommandDefinition } from "../command.ts";
import { collectList, type CommonOptions, withSource } from "../options.ts";

type Options = CommonOptions<"yaml"> & { readonly without: string[]; readonly name?: string };

/** Kubernetes' own roles are the usual ones to start from, and take no cluster. */
async function orDefaults(options: Options): Promise<Options> {
  const { filename, demo, kubeconfig, context, base, defaults } = options;
  if ((filename ?? demo ?? kubeconfig ?? context ?? base ?? defaults) !== undefined) return options;
  const { loadKubeconfig } = await import("@rolegraph/cluster");
  return loadKubeconfig(undefined).contexts.length > 0 ? options : { ...options, defaults: CURRENT_DEFAULTS };
}

export const command: CommandDefinition<Options> = {
  description: "write a ClusterRole with a role's rules but for some resources, and say what still leads to those",
  examples: [
    "derive edit --without secrets --demo",
    "derive admin --without secrets,pods/exec --name tenant-admin --demo",
  ],
  isOneDocument: () => true,
  flags: (each) =>
    withSource(
      each
        .argument("<role>")
        .requiredOption(
          "--without <resources>",
          "such as secrets or pods/exec; a resource goes with its subresources (with commas, or repeated)",
          collectList,
        )
        .option("--name <name>", "the new role's name (default: ROLE-without-RESOURCE)")
        .option("-n, --namespace <name>", "start from the Role in this namespace")
        .addOption(new Option("-o, --output <format>", "output format").choices(["yaml", "json"]).default("yaml")),
    ),
  async run(run, options, [role = ""]) {
    const { without, name, namespace } = options;
    const { state } = await run.load(await orDefaults(options), { lists: "rbac" });
    const answer = ask(state, "derive", { role, namespace, without, name });
    const warnings = answer.items.map(({ message }) => message);
    // On a terminal the comments in the YAML say the same.
    if (options.output === "json" || !run.terminal.streams.stdout.isTTY) run.warn(warnings.map(warningLine));
    run.note(answer.notes);
    // The warnings stay with the file, for whoever reviews it.
    const comments = [partialWarning(answer) ?? [], warnings].flat().map((text) => `# ${text}`);
    return { answer, lines: () => [...comments, ...indented(answer.yaml, 0)] };
  },
};
