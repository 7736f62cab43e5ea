/** The outputs of a fleet's contexts as one. */
import { worstVerdict } from "@rolegraph/questions";
import { groupBy, joinWords, unique } from "@rolegraph/rbac";
import { suiteOfUnreachable } from "./junit.ts";
import type { Output } from "./output.ts";
import type { CiReport } from "./sarif.ts";
import { markdownText, type Table } from "./tables.ts";
import { type Line, tone } from "./terminal/lines.ts";

interface Fleet<Part> {
  readonly answers: readonly (readonly [context: string, part: Part])[];
  readonly unreachable: readonly { readonly context: string; readonly cause: string }[];
}

function joinedReport({ answers, unreachable }: Fleet<Output>): CiReport {
  const reports = answers.flatMap(([context, { ci }]) => (ci ? { context, ...ci } : []));
  const warnings = [
    ...reports.flatMap(({ context, warning }) => (warning ? `${context}: ${warning}` : [])),
    ...unreachable.map(({ context, cause }) => `Partial: ${context} gave no answer. ${cause}`),
  ];
  return {
    results: reports.flatMap(({ context, results }) =>
      results.map((each) => ({
        ...each,
        about: `${context}: ${each.about}`,
        fingerprint: `${context} ${each.fingerprint ?? `${each.rule} ${each.about}`}`,
      })),
    ),
    rules: reports[0]?.rules ?? [],
    warning: warnings.join(" ") || undefined,
    verdict: worstVerdict([...reports.map(({ verdict }) => verdict), unreachable.length > 0 ? "unknown" : "pass"]),
    gaps: reports.flatMap(({ context, gaps }) =>
      gaps.map((gap) => ({ ...gap, reason: `${gap.reason} (in ${context})` })),
    ),
    note: unique(reports.flatMap(({ note }) => note ?? [])).join(" ") || undefined,
  };
}

function joinedTable({ answers, unreachable }: Fleet<Output>): Table {
  const header = answers.find(([, { table }]) => table)?.[1].table?.header ?? ["Note"];
  const rows = answers.flatMap(([context, { table }]) => table?.rows.map((row) => [context, ...row]) ?? []);
  const absent = unreachable.map(({ context, cause }) => [
    context,
    ...header.map((_, column) => (column === 0 ? `Partial: no answer. ${cause}` : "")),
  ]);
  return { header: ["Context", ...header], rows: [...rows, ...absent] };
}

/** Equal answers are told once. */
function joinedLines({ answers, unreachable }: Fleet<Output>, isMarkdown: boolean): Line[] {
  const heading = (title: string): Line => (isMarkdown ? `## ${markdownText(title)}` : tone("bold", `── ${title} ──`));
  return [
    ...[...groupBy(answers, ([, { lines }]) => JSON.stringify(lines)).values()].flatMap((same) => {
      const lines = [...(same[0]?.[1].lines ?? [])];
      return lines.length === 0 ? [] : [heading(same.map(([context]) => context).join(", ")), ...lines, ""];
    }),
    ...unreachable.flatMap(({ context, cause }) => [
      heading(context),
      isMarkdown ? `**Partial:** no answer. ${markdownText(cause)}` : tone("yellow", `No answer. ${cause}`),
      "",
    ]),
  ];
}

/** For every format but JSON. */
export function joinOutputs(fleet: Fleet<Output>, format: string): Output {
  const { answers, unreachable } = fleet;
  if (format === "sarif" || format === "github") return { ci: joinedReport(fleet) };
  if (format === "junit")
    return { junit: [...answers.flatMap(([, { junit = [] }]) => junit), ...unreachable.map(suiteOfUnreachable)] };
  if (format === "csv" || answers.some(([, { table }]) => table)) return { table: joinedTable(fleet) };
  return { lines: joinedLines(fleet, format === "markdown") };
}

/** Equal notes are told once. */
export function joinNotes(notes: Fleet<readonly Line[]>["answers"]): Line[] {
  const all = notes.flatMap(([context, lines]) => lines.map((line) => ({ context, line })));
  return [...groupBy(all, ({ line }) => JSON.stringify(line)).values()].map((same) => [
    tone("dim", `${joinWords(unique(same.map(({ context }) => context)), 3)}: `),
    ...[same[0]?.line ?? ""].flat(),
  ]);
}
