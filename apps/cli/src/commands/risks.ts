import { type AnswerOf, ask, notesOnPatterns } from "@rolegraph/questions";
import { formatGap, UserError } from "@rolegraph/rbac";
import {
  ciReportOfRisks,
  controlLines,
  type Table,
  tableOf,
  tablePage,
  type Views,
  onwardLines,
  riskLines,
  riskTotalsLines,
  triageLines,
} from "@rolegraph/reports";
import type { State } from "@rolegraph/sources";
import { Option } from "commander";
import { type AuditOptions, BASELINE_EDITS, withAudit } from "../audit-flags.ts";
import { baselineIn, editsBaseline, writeBaselineFile } from "../baseline.ts";
import type { CommandDefinition, Result } from "../command.ts";
import { collectList, TABLE_FORMATS } from "../options.ts";

/** Up to this many results are each told in full. More are grouped. */
const TOLD_IN_FULL = 12;
const GROUPS_SHOWN = 60;

type Options = AuditOptions<"csv" | "markdown" | "html"> & { readonly ignore?: string[]; readonly by?: "control" };

/** What a report is of, for whoever reads it without the command. */
function aboutReport({ file }: State, options: Options): string[] {
  const { filename, namespace, as, asGroup, ignore, baseline, builtIn, members, exclude } = options;
  const source = [file.name, ...(filename ?? [])].filter(Boolean).join(", ") || "Kubernetes' default roles";
  const filters = Object.entries({
    namespaces: namespace,
    user: as,
    groups: asGroup,
    "ignored rules": ignore,
    baseline,
    "member lists": members,
    "excluded paths": exclude,
  }).flatMap(([name, value]) => (value === undefined ? [] : `${name}: ${[value].flat().join(", ")}`));
  return [
    `Source: ${source}, as of ${(file.takenAt ?? new Date().toISOString()).slice(0, 16).replace("T", " ")} UTC.`,
    `Filters: ${filters.join("; ") || "none"}. Kubernetes' own bindings are ${builtIn ? "included" : "left out"}.`,
  ];
}

function reportOf<Name extends "risks" | "controls">(
  name: Name,
  title: string,
  answer: AnswerOf<Name>,
  state: State,
  options: Options,
): Views {
  const table = (): Table => tableOf(name, answer);
  const remarks = answer.unread.map((gap) => `Not read: ${formatGap(gap)}.`);
  return options.output === "html"
    ? { text: () => tablePage(title, aboutReport(state, options), remarks, table()) }
    : { table };
}

function byControl(state: State, options: Options, baseline: string | undefined): Result {
  const { namespace, output, failOn } = options;
  if (
    options.as ??
    options.asGroup ??
    options.ignore ??
    options.builtIn ??
    (editsBaseline(options) || output === "sarif" || output === "github")
  )
    throw new UserError(
      "--by control reports on everyone and every rule, as a table, JSON, CSV, Markdown or HTML.",
      "Keep only -n, --baseline and --fail-on with it.",
    );
  const answer = ask(state, "controls", { namespace, baseline });
  const fails = failOn !== "never" && answer.items.some(({ status }) => status === "fail");
  return {
    answer,
    verdict: fails ? "fail" : undefined,
    ...reportOf("controls", "CIS Kubernetes Benchmark, section 5.1", answer, state, options),
    lines: () => controlLines(answer),
  };
}

export const command: CommandDefinition<Options> = {
  description: "list dangerous access, the furthest-reaching first",
  examples: [
    "risks --demo",
    "risks -n 'payments*' -o wide --demo",
    "risks --write-baseline accepted.json --demo",
    "risks --baseline accepted.json --fail-on warning -o sarif --demo",
    "risks --by control --baseline accepted.json -o html --demo > cis.html",
  ],
  oneSource: BASELINE_EDITS,
  flags: (each) =>
    withAudit(
      each
        .option("--ignore <rules>", "leave out these rules (with commas, or repeated)", collectList)
        .addOption(
          new Option("--by <grouping>", "report CIS 5.1.1 to 5.1.13, each as pass, fail or needing a person").choices([
            "control",
          ]),
        ),
      ...TABLE_FORMATS,
      "html",
    ),
  async run(run, options) {
    const { as: user, asGroup: group, builtIn, ignore, namespace, output } = options;
    const asked = { builtIn, namespace, baseline: baselineIn(run, options, "risks") };
    const { state } = await run.load(options, { isProof: options.by !== undefined });
    run.note(notesOnPatterns([state], namespace));
    if (options.by) return byControl(state, options, asked.baseline);
    const isOfOne = (user ?? group) !== undefined;
    // A table of many results is grouped, and describes none of them.
    const limit = output === "table" && !isOfOne ? TOLD_IN_FULL : undefined;
    const answer = ask(state, "risks", {
      ...asked,
      user,
      group,
      ignore,
      limit,
      failOn: options.failOn,
      entries: editsBaseline(options),
    });
    run.note(answer.notes);
    if (editsBaseline(options)) return writeBaselineFile(run, options, "risks", answer);
    return {
      answer,
      verdict: answer.verdict,
      ...reportOf("risks", "Risks", answer, state, options),
      ci: () => ciReportOfRisks(answer),
      lines: () => [
        ...(answer.total > answer.items.length
          ? triageLines(ask(state, "triage", { ...asked, ignore, risksOnly: true, subjects: 5, limit: GROUPS_SHOWN }))
          : answer.items.flatMap(riskLines)),
        ...(isOfOne ? onwardLines(ask(state, "escalations", { ...asked, user, group, chokePoints: false })) : []),
        ...riskTotalsLines(answer, builtIn),
      ],
    };
  },
};
