import { ask, type ItemOf, requireComparison } from "@rolegraph/questions";
import { count, formatRef, joinWords, type PolicyRule } from "@rolegraph/rbac";
import type { Comparison } from "@rolegraph/sources";
import { Command, Option } from "commander";
import { EXIT, VERDICT_STATUS } from "../failure.ts";
import { FleetCommand } from "../fleet/command.ts";
import { type CommonOptions, withExamples, withIdentity, withOutput, withSource } from "../options.ts";
import { conclude, reportNotes } from "../output/problems.ts";
import { indented, type Line, print, printJson, tone, VERDICT_TONES } from "../output/terminal.ts";
import { load, subjectOf } from "../source.ts";

type Options = CommonOptions & { readonly who?: boolean };

/** A rule in the notation of the API server's refusals. */
function inServerWords({ apiGroups, resources, resourceNames, nonResourceURLs, verbs }: PolicyRule): string {
  const fields = {
    APIGroups: apiGroups,
    Resources: resources,
    NonResourceURLs: nonResourceURLs,
    ResourceNames: resourceNames,
    Verbs: verbs,
  };
  const parts = Object.entries(fields).flatMap(([name, words]) =>
    words ? `${name}:[${words.map((word) => JSON.stringify(word)).join(" ")}]` : [],
  );
  return `{${parts.join(", ")}}`;
}

function itemLines(item: ItemOf<"can-apply">): Line[] {
  const { verdict, outcome, reasons, missing, namesNothing, spareVerbs, trimmed } = item;
  return [
    [
      "  ",
      tone(VERDICT_TONES[verdict], verdict.padEnd(4)),
      ` ${formatRef(item)}`,
      tone("dim", verdict === "yes" ? ` (${outcome})` : ""),
    ],
    ...reasons.map((reason) => `       ${reason}`),
    ...missing.map((rule) => `       ${inServerWords(rule)}`),
    ...(namesNothing.length > 0
      ? [tone("yellow", `       No such resource exists, so these can go: ${joinWords(namesNothing, 8)}`)]
      : []),
    ...spareVerbs.map((each) => tone("yellow", `       ${each}, so that gives nothing and can go.`)),
    ...(trimmed === undefined ? [] : ["       Trimmed to what the writer holds:", ...indented(trimmed, 9)]),
  ];
}

async function printWho(comparison: Comparison, { output }: Options): Promise<void> {
  const answer = ask(comparison, "who-can-apply", {});
  reportNotes(answer.notes);
  conclude(answer, !comparison.outcomes?.length ? EXIT.unanswered : undefined);
  if (output === "json") return printJson(answer);
  print([tone("bold", answer.sentence), ...answer.items.map(({ subject }) => `  ${formatRef(subject)}`)]);
}

export function canApplyCommand(): Command {
  const command = new FleetCommand("can-apply")
    .description("predict the API server's verdict on each RBAC object of a change")
    .addOption(
      new Option("--who", "list who may apply it, and say whether a namespace admin is enough").conflicts([
        "as",
        "asGroup",
      ]),
    );
  withSource(withOutput(withIdentity(command)));
  withExamples(
    command,
    "can-apply --as lead --change operator.yaml",
    "can-apply --who --change operator.yaml --method create",
  );
  return command.action(async (options: Options) => {
    const loaded = await load(options, "all");
    const comparison = requireComparison(loaded.comparison);
    const isNamed = options.as !== undefined || options.asGroup !== undefined || loaded.context !== undefined;
    if (options.who ?? !isNamed) return printWho(comparison, options);
    const answer = ask(comparison, "can-apply", await subjectOf(options, loaded));
    const { verdict, items, grant } = answer;
    reportNotes(answer.notes);
    conclude(answer, verdict === "yes" ? undefined : VERDICT_STATUS[verdict]);
    if (options.output === "json") return printJson(answer);
    print([
      [
        tone(VERDICT_TONES[verdict], verdict),
        ` - ${items.filter(({ allowed }) => allowed).length} of ${count(items.length, "object")} would be accepted`,
      ],
      ...items.flatMap(itemLines),
      ...(grant === undefined
        ? []
        : ["", tone("bold", "A grant that lets the writer apply the change"), ...indented(grant, 2)]),
    ]);
  });
}
