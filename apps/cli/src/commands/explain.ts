import { existsSync } from "node:fs";
import { CURRENT_DEFAULTS } from "@rolegraph/defaults";
import { type AnswerOf, ask, type ItemOf } from "@rolegraph/questions";
import { formatRule, formatSource, unique, UserError } from "@rolegraph/rbac";
import { DENIAL_HEADLINES, furtherMisses, omittedDenials, scopeOfDenial, verbOfDenial } from "@rolegraph/reports";
import { Command } from "commander";
import { EXIT } from "../failure.ts";
import { readFiles } from "../files.ts";
import { FleetCommand } from "../fleet/command.ts";
import { type CommonOptions, withExamples, withIdentity, withOutput, withSource } from "../options.ts";
import { hintLines } from "../output/grants.ts";
import { conclude, reportNotes } from "../output/problems.ts";
import { indented, type Line, print, printJson, tone, warn } from "../output/terminal.ts";
import { load } from "../source.ts";

type Options = CommonOptions<"yaml"> & { readonly owner?: string };

function diagnosisLines({ message, fix, source }: ItemOf<"explain">["diagnoses"][number]): Line[] {
  return [
    ["  ", tone("yellow", "Cause"), `: ${message}`, tone("dim", source ? `  ${formatSource(source)}` : "")],
    ...(fix ? [["  ", tone("green", "Fix"), `: ${fix}`]] : []),
  ];
}

function itemLines(item: ItemOf<"explain">): Line[] {
  const { text, kind, user = "Someone", rules, explanation, notes, diagnoses } = item;
  const headline = DENIAL_HEADLINES[kind];
  return [
    tone("dim", text.replace(/\s+/g, " ")),
    ...(headline ? [tone("yellow", `  ${headline}.`)] : []),
    ...rules.map((rule) => tone("bold", `  ${user} ${verbOfDenial(item)} ${formatRule(rule)} ${scopeOfDenial(item)}`)),
    ...(explanation ? [`  ${explanation}`] : []),
    ...diagnoses.flatMap(diagnosisLines),
    ...hintLines(furtherMisses(item)),
    ...notes.map((note) => `  ${note}`),
    "",
  ];
}

function printExplanation({ items, yaml, commands }: AnswerOf<"explain">): void {
  print([
    ...items.flatMap(itemLines),
    ...(yaml === undefined ? [] : [tone("bold", "Manifests to apply"), ...indented(yaml, 0)]),
    ...(commands.length > 0 ? [...(yaml ? [""] : []), tone("bold", "Commands to run"), ...commands] : []),
  ]);
}

/** The causes go to standard error, so that nobody applies the manifests without having been told. */
function printManifests({ items, yaml, commands }: AnswerOf<"explain">): void {
  const diagnoses = items.flatMap((item) => item.diagnoses.map(({ message, fix = "" }) => `${message} ${fix}`));
  reportNotes(
    unique([...diagnoses, ...items.flatMap(({ notes }) => notes), ...commands.map((each) => `then run: ${each}`)]),
  );
  if (yaml !== undefined) print(indented(yaml, 0));
}

/** An argument is a file or, if there is no such file and it has spaces, the message itself. */
async function textOf(inputs: readonly string[]): Promise<string> {
  if (inputs.length === 0 && process.stdin.isTTY)
    throw new UserError("There is no message to explain.", "Give it in quotes, name a log file, or pipe it in.");
  const isMessage = (input: string): boolean => input.includes(" ") && !existsSync(input);
  const files = await readFiles(inputs.length === 0 ? ["-"] : inputs.filter((input) => !isMessage(input)), {
    namespace: "default",
  });
  return [...inputs.filter(isMessage), ...files.map(({ text }) => text)].join("\n");
}

export function explainCommand(): Command {
  const command = new FleetCommand("explain")
    .description("say why requests were forbidden, and write the fix at the cause")
    .argument("[message|file...]", "denial messages, or logs that hold them (default: standard input)")
    .option("-n, --namespace <name>", "the namespace, where a message names none")
    .option("--owner <resource>", "the owner's resource, for a refused blockOwnerDeletion");
  withSource(withOutput(withIdentity(command), "yaml"));
  withExamples(command, "explain operator.log", "explain operator.log -o yaml > access.yaml");
  return command.action(async (inputs: string[], options: Options) => {
    const { as: user, asGroup: group, namespace, owner, output } = options;
    const text = await textOf(inputs);
    const hintWithoutCluster = `or give the manifests with -f PATH. For the missing role alone, add --defaults ${CURRENT_DEFAULTS}`;
    const { state } = await load({ ...options, hintWithoutCluster }, "all");
    const answer = ask(state, "explain", { text, user, group, namespace, owner });
    if (answer.items.length === 0)
      throw new UserError(
        "That text holds no denial from Kubernetes.",
        'Give the whole message, with its "is forbidden: User … cannot …".',
      );
    const omitted = omittedDenials(answer);
    if (omitted) warn([`warning: ${omitted}`]);
    conclude(answer, omitted ? EXIT.unanswered : undefined);
    if (output === "json") return printJson(answer);
    return output === "yaml" ? printManifests(answer) : printExplanation(answer);
  });
}
