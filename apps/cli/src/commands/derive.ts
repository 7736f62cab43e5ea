import { CURRENT_DEFAULTS } from "@rolegraph/defaults";
import { ask } from "@rolegraph/questions";
import { partialWarning } from "@rolegraph/rbac";
import { Command, Option } from "commander";
import { FleetCommand } from "../fleet/command.ts";
import { collectList, type CommonOptions, withExamples, withSource } from "../options.ts";
import { conclude, reportNotes } from "../output/problems.ts";
import { indented, print, printJson, tone, warn } from "../output/terminal.ts";
import { load } from "../source.ts";

type Options = CommonOptions<"yaml"> & { readonly without: string[]; readonly name?: string };

/** Kubernetes' own roles are the usual ones to start from, and take no cluster. */
async function orDefaults(options: Options): Promise<Options> {
  const { filename, demo, kubeconfig, context, base, defaults } = options;
  if ((filename ?? demo ?? kubeconfig ?? context ?? base ?? defaults) !== undefined) return options;
  const { loadKubeconfig } = await import("@rolegraph/cluster");
  return loadKubeconfig(undefined).contexts.length > 0 ? options : { ...options, defaults: CURRENT_DEFAULTS };
}

export function deriveCommand(): Command {
  const command = new FleetCommand("derive")
    .description("write a ClusterRole with a role's rules but for some resources, and say what still leads to those")
    .argument("<role>")
    .requiredOption(
      "--without <resources>",
      "such as secrets or pods/exec; a resource goes with its subresources (with commas, or repeated)",
      collectList,
    )
    .option("--name <name>", "the new role's name (default: ROLE-without-RESOURCE)")
    .option("-n, --namespace <name>", "start from the Role in this namespace")
    .addOption(new Option("-o, --output <format>", "output format").choices(["yaml", "json"]).default("yaml"));
  withExamples(
    withSource(command),
    "derive edit --without secrets",
    "derive admin --without secrets,pods/exec --name tenant-admin -f deploy/",
  );
  return command.action(async (role: string, options: Options) => {
    const { without, name, namespace } = options;
    const answer = ask((await load(await orDefaults(options))).state, "derive", { role, namespace, without, name });
    const warnings = answer.items.map(({ message }) => message);
    // On a terminal the comments in the YAML say the same.
    if (options.output === "json" || !process.stdout.isTTY)
      warn(warnings.map((message) => [tone("yellow", "warning"), `: ${message}`]));
    reportNotes(answer.notes);
    conclude(answer);
    if (options.output === "json") return printJson(answer);
    // The warnings stay with the file, for whoever reviews it.
    print([...[partialWarning(answer) ?? [], warnings].flat().map((text) => `# ${text}`), ...indented(answer.yaml, 0)]);
  });
}
