import { existsSync } from "node:fs";
import { ask, type ItemOf } from "@rolegraph/questions";
import { formatRule, UserError } from "@rolegraph/rbac";
import { Command } from "commander";
import { readFiles } from "../files.ts";
import { withExamples, withIdentity, withOutput, withSource, type CommonOptions } from "../options.ts";
import { hintLines } from "../output/grants.ts";
import { conclude, reportNotes } from "../output/problems.ts";
import { indented, print, printJson, tone, type Line } from "../output/terminal.ts";
import { load } from "../source.ts";

type Options = CommonOptions<"yaml"> & { readonly owner?: string };

function itemLines(item: ItemOf<"explain">): Line[] {
  const { text, kind, user = "Someone", namespace, rules, explanation, notes, nearMisses } = item;
  const where = item.namespaceUnknown
    ? "in a namespace that the message does not name"
    : namespace === undefined
      ? "cluster-wide"
      : `in ${namespace}`;
  return [
    tone("dim", text.replace(/\s+/g, " ")),
    ...(kind === "other"
      ? [tone("yellow", "  Not an RBAC denial.")]
      : rules.map((rule) => tone("bold", `  ${user} needs ${formatRule(rule)} ${where}`))),
    ...[...(explanation ? [explanation] : []), ...notes].map((line) => `  ${line}`),
    ...hintLines(nearMisses),
    "",
  ];
}

/** An argument is a file or, if there is no such file and it has spaces, the message itself. */
async function textOf(inputs: readonly string[]): Promise<string> {
  if (inputs.length === 0 && process.stdin.isTTY)
    throw new UserError("There is no message to explain.", "Give it in quotes, name a log file, or pipe it in.");
  const isMessage = (input: string): boolean => input.includes(" ") && !existsSync(input);
  const files = await readFiles(inputs.length === 0 ? ["-"] : inputs.filter((input) => !isMessage(input)));
  return [...inputs.filter(isMessage), ...files.map(({ text }) => text)].join("\n");
}

export function explainCommand(): Command {
  const command = new Command("explain")
    .description("say why requests were forbidden, and write roles that allow them")
    .argument("[message|file...]", "denial messages, or logs that hold them (default: standard input)")
    .option("-n, --namespace <name>", "the namespace, where a message names none")
    .option("--owner <resource>", "the owner's resource, for a refused blockOwnerDeletion");
  withSource(withOutput(withIdentity(command), "yaml"));
  withExamples(command, "explain operator.log", "explain operator.log -o yaml > access.yaml");
  return command.action(async (inputs: string[], options: Options) => {
    const { as: user, asGroup: group, namespace, owner, output } = options;
    const text = await textOf(inputs);
    const answer = ask((await load(options)).state, "explain", { text, user, group, namespace, owner });
    const { items, yaml } = answer;
    if (items.length === 0)
      throw new UserError(
        "That text holds no denial from Kubernetes.",
        'Give the whole message, with its "is forbidden: User … cannot …".',
      );
    conclude(answer);
    if (output === "json") return printJson(answer);
    if (output === "yaml") reportNotes(items.flatMap(({ notes }) => notes));
    else
      print([
        ...items.flatMap(itemLines),
        ...(yaml === undefined ? [] : [tone("bold", "Roles and bindings that allow what was refused")]),
      ]);
    if (yaml !== undefined) print(indented(yaml, 0));
  });
}
