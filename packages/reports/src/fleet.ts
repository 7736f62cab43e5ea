/** The outputs of a fleet's contexts as one. */
import { type GateVerdict, worstVerdict } from "@rolegraph/questions";
import { count, groupBy, joinWords, unique } from "@rolegraph/rbac";
import { comment, heading } from "./comment.ts";
import { suiteOfUnreachable } from "./junit.ts";
import type { Output } from "./output.ts";
import type { CiReport } from "./sarif.ts";
import { markdownText, type Table } from "./tables.ts";
import { formatLine, indented, type Line, tone } from "./terminal/lines.ts";
import { verdictLine } from "./terminal/problems.ts";
import { VERDICT_WORDS } from "./verdict.ts";

interface Fleet<Part> {
  readonly answers: readonly (readonly [context: string, part: Part])[];
  readonly unreachable: readonly { readonly context: string; readonly cause: string }[];
  /** By context, for a gate or a check. */
  readonly verdicts?: ReadonlyMap<string, GateVerdict>;
}

function joinedReport({ answers, unreachable }: Fleet<Output>): CiReport {
  const reports = answers.flatMap(([context, { ci }]) => (ci ? { context, ...ci } : []));
  const warnings = [
    ...reports.flatMap(({ context, warning }) => (warning ? `${context}: ${warning}` : [])),
    ...unreachable.map(({ context, cause }) => `Partial: ${context} gave no answer. ${cause}`),
  ];
  // A line of a file that several clusters get is marked once.
  const alike = groupBy(
    reports.flatMap(({ context, results }) => results.map((each) => ({ ...each, context }))),
    (each): unknown => (each.file === undefined ? each : JSON.stringify({ ...each, context: undefined })),
  );
  return {
    results: [...alike.values()].flatMap((same) =>
      same.slice(0, 1).map(({ context, ...each }) => ({
        ...each,
        about: `${joinWords(unique(same.map((one) => one.context)), 3)}: ${each.about}`,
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

const VERDICT_ORDER: readonly GateVerdict[] = ["fail", "unknown", "pass"];

/** The verdict on all contexts, and which of them have each. */
function summaryOf({ answers, unreachable, verdicts }: Fleet<Output>): readonly [GateVerdict, string] | undefined {
  if (!verdicts || answers.length === 0) return undefined;
  const all = [...verdicts, ...unreachable.map(({ context }) => [context, "unknown"] as const)];
  const parts = VERDICT_ORDER.flatMap((verdict) => {
    const names = all.flatMap(([context, each]) => (each === verdict ? context : []));
    return names.length > 0 ? `${VERDICT_WORDS[verdict].toLowerCase()} in ${joinWords(names, 5)}` : [];
  });
  return [worstVerdict(all.map(([, each]) => each)), `Of ${count(all.length, "context")}: ${parts.join("; ")}.`];
}

/** Equal answers are told once. */
function groupsOf({ answers }: Fleet<Output>): { contexts: string[]; lines: Line[] }[] {
  return [...groupBy(answers, ([, { lines }]) => JSON.stringify(lines)).values()]
    .map((same) => ({ contexts: same.map(([context]) => context), lines: [...(same[0]?.[1].lines ?? [])] }))
    .filter(({ lines }) => lines.length > 0);
}

function joinedLines(fleet: Fleet<Output>): Line[] {
  const title = (text: string): Line => tone("bold", `── ${text} ──`);
  const summary = summaryOf(fleet);
  return [
    ...groupsOf(fleet).flatMap(({ contexts, lines }) => [title(contexts.join(", ")), ...lines, ""]),
    ...fleet.unreachable.flatMap(({ context, cause }) => [title(context), tone("yellow", `No answer. ${cause}`), ""]),
    ...(summary ? [verdictLine(...summary)] : []),
  ];
}

/** With a verdict it is one comment on a pull request: the worst comes first, and the rest as far as it fits. */
function joinedMarkdown(fleet: Fleet<Output>): Line[] {
  const summary = summaryOf(fleet);
  const rankOf = ([context = ""]: readonly string[]): number =>
    VERDICT_ORDER.indexOf(fleet.verdicts?.get(context) ?? "pass");
  const sections = [
    ...groupsOf(fleet).sort((a, b) => rankOf(a.contexts) - rankOf(b.contexts)),
    ...fleet.unreachable.map(({ context, cause }) => ({
      contexts: [context],
      lines: [`**Partial:** no answer. ${markdownText(cause)}`],
    })),
  ].map(({ contexts, lines }) => [`## ${markdownText(contexts.join(", "))}`, ...lines]);
  if (!summary) return sections.flatMap((lines) => [...lines, ""]);
  const blocks = sections.map((lines) =>
    lines
      .map((line) => formatLine(line))
      .join("")
      .trimEnd(),
  );
  return indented(comment([{ blocks: [heading(summary[0], markdownText(summary[1])), ...blocks] }]), 0);
}

/** For every format but JSON. */
export function joinOutputs(fleet: Fleet<Output>, format: string): Output {
  const { answers, unreachable } = fleet;
  if (format === "sarif" || format === "github") return { ci: joinedReport(fleet) };
  if (format === "junit")
    return { junit: [...answers.flatMap(([, { junit = [] }]) => junit), ...unreachable.map(suiteOfUnreachable)] };
  if (format === "csv" || answers.some(([, { table }]) => table)) return { table: joinedTable(fleet) };
  return { lines: format === "markdown" ? joinedMarkdown(fleet) : joinedLines(fleet) };
}

/** Equal notes are told once. */
export function joinNotes(notes: Fleet<readonly Line[]>["answers"]): Line[] {
  const all = notes.flatMap(([context, lines]) => lines.map((line) => ({ context, line })));
  return [...groupBy(all, ({ line }) => JSON.stringify(line)).values()].map((same) => [
    tone("dim", `${joinWords(unique(same.map(({ context }) => context)), 3)}: `),
    ...[same[0]?.line ?? ""].flat(),
  ]);
}
