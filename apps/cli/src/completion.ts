import { Argument, Command, type Option } from "commander";
import type { CommandDefinition } from "./command.ts";

function flagsOf({ short, long }: Option): string[] {
  return [short, long].filter((flag) => flag !== undefined);
}

/** Whatever is not a command, a flag or one of a flag's choices is left to the shell, which offers files. */
function bash(commands: readonly Command[]): string {
  const cases = commands.flatMap((command) => [
    ...command.options.flatMap((option) =>
      option.argChoices
        ? `    ${flagsOf(option)
            .map((flag) => `${command.name()}:${flag}:*`)
            .join("|")}) words="${option.argChoices.join(" ")}" ;;`
        : [],
    ),
    `    ${command.name()}:*:-*) words="${command.options.flatMap(flagsOf).join(" ")} --help" ;;`,
  ]);
  return `_rolegraph() {
  local current="\${COMP_WORDS[COMP_CWORD]}" command="\${COMP_WORDS[1]}" words=""
  [[ $command == -* ]] && command=serve
  case "$command:\${COMP_WORDS[COMP_CWORD-1]}:$current" in
${cases.join("\n")}
    *) [[ $COMP_CWORD == 1 ]] && words="${commands.map((command) => command.name()).join(" ")}" ;;
  esac
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _rolegraph rolegraph kubectl-rolegraph
`;
}

function fish(commands: readonly Command[]): string {
  const quote = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;
  const lines = commands.flatMap((command) => [
    `complete -c rolegraph -f -n __fish_use_subcommand -a ${command.name()} -d ${quote(command.description())}`,
    ...command.options.map(({ short, long = "", required, argChoices, description }) =>
      [
        `complete -c rolegraph -n '__fish_seen_subcommand_from ${command.name()}' -l ${long.slice(2)}`,
        short && `-s ${short.slice(1)}`,
        argChoices ? `-x -a ${quote(argChoices.join(" "))}` : required && "-r",
        `-d ${quote(description)}`,
      ]
        .filter(Boolean)
        .join(" "),
    ),
  ]);
  return `${lines.join("\n")}\n`;
}

const SCRIPTS = {
  bash,
  fish,
  zsh: (commands: readonly Command[]): string => `autoload -U +X bashcompinit && bashcompinit\n${bash(commands)}`,
};

export function completionOf(program: Command): CommandDefinition {
  return {
    description: "print a script that completes commands and flags",
    examples: ["completion bash >> ~/.bashrc", "completion fish > ~/.config/fish/completions/rolegraph.fish"],
    flags: (command) => command.addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS))),
    run: (_, __, [shell]) => Promise.resolve({ text: () => SCRIPTS[shell as keyof typeof SCRIPTS](program.commands) }),
  };
}
