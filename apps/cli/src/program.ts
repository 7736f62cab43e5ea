/** From a command line to a row of the table, with its options and arguments. */
import { UserError } from "@rolegraph/rbac";
import { Command, type OutputConfiguration } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import type { CommandDefinition } from "./command.ts";
import { COMMANDS } from "./commands/table.ts";
import { collectPatterns, type CommonOptions } from "./options.ts";

export interface CommandLine {
  readonly name: string;
  readonly definition: CommandDefinition;
  readonly options: CommonOptions<string>;
  readonly args: readonly string[];
}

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

/** The flags that say what is asked about. Others may be overridden, as in a shell alias. */
const ASKING = [
  "context",
  "to-context",
  "kubeconfig",
  "base",
  "namespace",
  "namespaces",
  "as",
  "subresource",
  "target",
  "batch",
  "baseline",
  "since",
  "until",
  "at",
  "data-dir",
];

/** With two of a flag that takes one value, the last would win without a word, and half the question go unanswered. */
function refusingRepeats(command: Command): Command {
  for (const option of command.options.filter(({ required }) => required)) {
    if (!ASKING.includes(option.name()) || option.parseArg === collectPatterns) continue;
    let first: string | undefined;
    command.on(`option:${option.name()}`, (value: string) => {
      if ((first ??= value) === value) return;
      throw new UserError(
        `--${option.name()} is given twice, as "${first}" and "${value}".`,
        "Give it once, and run the command again for the other.",
      );
    });
  }
  return command;
}

function withExamples(command: Command, examples: readonly string[]): Command {
  const lines = examples.map((example) => `  rolegraph ${example}`);
  const note = "\n\nDrop --demo to ask the cluster of your kubeconfig, or give manifests with -f PATH.";
  return command.addHelpText("after", `\nExamples:\n${lines.join("\n")}${lines.join().includes("--demo") ? note : ""}`);
}

/** If `only` names a command, no other one is loaded. */
export async function createProgram(
  only = "",
  output: OutputConfiguration = {},
  onParsed?: (line: CommandLine) => void,
): Promise<Command> {
  const program = new Command("rolegraph")
    .description("Explore Kubernetes RBAC: which roles feed which, who may do what, and why.")
    .version(manifest.version)
    .configureOutput(output)
    .exitOverride();
  const add = (name: string, definition: CommandDefinition): void => {
    const command = definition.flags(new Command(name).description(definition.description).configureOutput(output));
    command.action(() => onParsed?.({ name, definition, options: command.opts(), args: command.args }));
    program.addCommand(withNextStep(refusingRepeats(withExamples(command, definition.examples)).exitOverride()));
  };
  for (const [name, load] of COMMANDS)
    if (name === only || !COMMANDS.has(only)) add(name, (await load()).command as CommandDefinition);
  // It is written from all the others.
  if (!COMMANDS.has(only)) add("completion", (await import("./completion.ts")).completionOf(program));
  return withExamples(program, ["--demo", "roles admin --demo", "who-can get secrets -n payments --demo"]);
}

/**
 * The arguments with the command first. As with kubectl, flags may come before it; with no command it is `serve`.
 * Commander's own default command would take a misspelt command for an argument.
 */
function commandFirst(program: Command, args: readonly string[]): string[] {
  const options = program.commands.flatMap((command) => command.options);
  const takesValue = (flag: string | undefined): boolean =>
    options.some((each) => each.required && (each.long === flag || each.short === flag));
  const at = args.findIndex((arg, index) => !arg.startsWith("-") && !(index > 0 && takesValue(args[index - 1])));
  if (at >= 0) return [args[at] ?? "", ...args.toSpliced(at, 1)];
  return args.some((arg) => /^(-h|--help|-V|--version)$/.test(arg)) ? [...args] : ["serve", ...args];
}

/** Throws a CommanderError once it has written the help, the version or what is wrong with the line. */
export async function parseCommandLine(args: readonly string[], output: OutputConfiguration): Promise<CommandLine> {
  const lines: CommandLine[] = [];
  const program = await createProgram(args[0], output, (line) => lines.push(line));
  program.parse(commandFirst(program, args), { from: "user" });
  return lines[0] as CommandLine;
}
