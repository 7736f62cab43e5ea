import { accessCommand } from "./commands/access.ts";
import { canApplyCommand } from "./commands/can-apply.ts";
import { canICommand } from "./commands/can-i.ts";
import { checkCommand } from "./commands/check.ts";
import { compareCommand } from "./commands/compare.ts";
import { completionCommand } from "./commands/completion.ts";
import { deriveCommand } from "./commands/derive.ts";
import { diffCommand } from "./commands/diff.ts";
import { driftCommand } from "./commands/drift.ts";
import { escalationsCommand } from "./commands/escalations.ts";
import { explainCommand } from "./commands/explain.ts";
import { historyCommand } from "./commands/history.ts";
import { linkCommand } from "./commands/link.ts";
import { lintCommand } from "./commands/lint.ts";
import { mcpCommand } from "./commands/mcp.ts";
import { recordCommand } from "./commands/record.ts";
import { reviewCommand } from "./commands/review.ts";
import { risksCommand } from "./commands/risks.ts";
import { rolesCommand } from "./commands/roles.ts";
import { serveCommand } from "./commands/serve.ts";
import { snapshotCommand } from "./commands/snapshot.ts";
import { subjectsCommand } from "./commands/subjects.ts";
import { usageCommand } from "./commands/usage.ts";
import { whoCanCommand } from "./commands/who-can.ts";
import { refusingRepeats, withExamples } from "./options.ts";
import { emit } from "./output/stdout.ts";
import { Command } from "commander";
import manifest from "../../../package.json" with { type: "json" };

function nextStepFor(command: Command): string {
  const files = command.options.some(({ long }) => long === "--change")
    ? "Manifests follow -f, and a proposed change --change. "
    : "";
  return `${files}See: rolegraph ${command.name()} --help`;
}

export function createProgram(): Command {
  const program = new Command("rolegraph")
    .description("Explore Kubernetes RBAC: which roles feed which, who may do what, and why.")
    .version(manifest.version)
    .exitOverride();
  const commands = [
    serveCommand(),
    rolesCommand(),
    accessCommand(),
    canICommand(),
    whoCanCommand(),
    subjectsCommand(),
    reviewCommand(),
    lintCommand(),
    checkCommand(),
    diffCommand(),
    driftCommand(),
    recordCommand(),
    historyCommand(),
    compareCommand(),
    canApplyCommand(),
    explainCommand(),
    risksCommand(),
    escalationsCommand(),
    usageCommand(),
    deriveCommand(),
    snapshotCommand(),
    linkCommand(),
    mcpCommand(),
    completionCommand(program),
  ];
  for (const command of [program, ...commands]) command.configureOutput({ writeOut: emit });
  for (const command of commands)
    program.addCommand(refusingRepeats(command).exitOverride().showHelpAfterError(nextStepFor(command)));
  return withExamples(program, "--demo", "roles admin", "who-can get secrets -n shop -f deploy/");
}

/**
 * The arguments with the command first. As with kubectl, flags may come before it; with no command it is `serve`.
 * Commander's own default command would take a misspelt command for an argument.
 */
export function commandFirst(program: Command, args: readonly string[]): string[] {
  const options = program.commands.flatMap((command) => command.options);
  const takesValue = (flag: string | undefined): boolean =>
    options.some((each) => each.required && (each.long === flag || each.short === flag));
  const at = args.findIndex((arg, index) => !arg.startsWith("-") && !(index > 0 && takesValue(args[index - 1])));
  if (at >= 0) return [args[at] ?? "", ...args.toSpliced(at, 1)];
  return args.some((arg) => /^(-h|--help|-V|--version)$/.test(arg)) ? [...args] : ["serve", ...args];
}
