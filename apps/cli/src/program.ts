import { refusingRepeats, withExamples } from "./options.ts";
import { emit } from "./output/stdout.ts";
import { Command } from "commander";
import manifest from "../../../package.json" with { type: "json" };

/** A spare argument is mostly a file that lacks its flag. */
function withNextStep(command: Command): Command {
  const takesFiles = command.options.some(({ long }) => long === "--change");
  return command.showHelpAfterError(`See: rolegraph ${command.name()} --help`).configureOutput({
    outputError: (text, write) =>
      write(
        takesFiles && text.includes("too many arguments")
          ? `${text}Manifests follow -f, and a proposed change --change.\n`
          : text,
      ),
  });
}

/** In the order of the help. */
const COMMANDS = new Map<string, (program: Command) => Promise<Command>>([
  ["serve", async () => (await import("./commands/serve.ts")).serveCommand()],
  ["roles", async () => (await import("./commands/roles.ts")).rolesCommand()],
  ["access", async () => (await import("./commands/access.ts")).accessCommand()],
  ["can-i", async () => (await import("./commands/can-i.ts")).canICommand()],
  ["who-can", async () => (await import("./commands/who-can.ts")).whoCanCommand()],
  ["subjects", async () => (await import("./commands/subjects.ts")).subjectsCommand()],
  ["review", async () => (await import("./commands/review.ts")).reviewCommand()],
  ["lint", async () => (await import("./commands/lint.ts")).lintCommand()],
  ["check", async () => (await import("./commands/check.ts")).checkCommand()],
  ["diff", async () => (await import("./commands/diff.ts")).diffCommand()],
  ["drift", async () => (await import("./commands/drift.ts")).driftCommand()],
  ["record", async () => (await import("./commands/record.ts")).recordCommand()],
  ["history", async () => (await import("./commands/history.ts")).historyCommand()],
  ["compare", async () => (await import("./commands/compare.ts")).compareCommand()],
  ["can-apply", async () => (await import("./commands/can-apply.ts")).canApplyCommand()],
  ["explain", async () => (await import("./commands/explain.ts")).explainCommand()],
  ["risks", async () => (await import("./commands/risks.ts")).risksCommand()],
  ["escalations", async () => (await import("./commands/escalations.ts")).escalationsCommand()],
  ["usage", async () => (await import("./commands/usage.ts")).usageCommand()],
  ["derive", async () => (await import("./commands/derive.ts")).deriveCommand()],
  ["snapshot", async () => (await import("./commands/snapshot.ts")).snapshotCommand()],
  ["link", async () => (await import("./commands/link.ts")).linkCommand()],
  ["mcp", async () => (await import("./commands/mcp.ts")).mcpCommand()],
  ["completion", async (program) => (await import("./commands/completion.ts")).completionCommand(program)],
]);

/** If `only` names a command, no other one is loaded. */
export async function createProgram(only?: string): Promise<Command> {
  const program = new Command("rolegraph")
    .description("Explore Kubernetes RBAC: which roles feed which, who may do what, and why.")
    .version(manifest.version)
    .exitOverride();
  const named = only === undefined ? undefined : COMMANDS.get(only);
  // Completion is written from all the others.
  const wanted = named && only !== "completion" ? [named] : [...COMMANDS.values()];
  const commands = await Promise.all(wanted.map((load) => load(program)));
  for (const command of [program, ...commands]) command.configureOutput({ writeOut: emit });
  for (const command of commands) program.addCommand(withNextStep(refusingRepeats(command).exitOverride()));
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
