/** Runs a command for each context of a fleet, and joins what they print. */
import { setFlagsFromString } from "node:v8";
import { count, groupBy, joinWords, unique, UserError } from "@rolegraph/rbac";
import { type CiReport, markdownText, type Table, toJunitOfFleet } from "@rolegraph/reports";
import { FLEET_TIMEOUT_SECONDS, type FleetOutcome, joinAnswers, overFleet } from "@rolegraph/runtime/fleet";
import { EXIT } from "../failure.ts";
import type { CommonOptions } from "../options.ts";
import { printCi } from "../output/ci.ts";
import { isTableFormat, printTable } from "../output/export.ts";
import { write } from "../output/stdout.ts";
import { type Line, print, printJson, printText, showProgress, tone, warn } from "../output/terminal.ts";
import { fleetOf } from "./members.ts";
import { contextRun, type ContextRun, setStatus } from "./run.ts";

/** These are one document about one cluster. */
const UNJOINABLE = ["html", "yaml", "dot", "mermaid"];

/** These write one file, or read a stream that ends. */
const FOR_ONE = ["writeBaseline", "accept", "prune", "init", "schema", "batch", "since"];

function refuseUnfit(
  command: string,
  options: CommonOptions<string> & { readonly auditLog?: readonly string[]; readonly into?: string },
): void {
  const flag = FOR_ONE.find((name) => name in options && !(name === "since" && command === "history"));
  if (flag)
    throw new UserError(
      `--${flag.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)} is about one source, not a fleet.`,
      "Run it for one --context at a time.",
    );
  if (UNJOINABLE.includes(options.output))
    throw new UserError(
      `-o ${options.output} is one document about one cluster.`,
      "Use -o json, or one --context at a time.",
    );
  if (options.auditLog?.includes("-"))
    throw new UserError("Standard input cannot be read once for each context.", "Give the audit log as a file.");
  if (command === "snapshot" && options.into === undefined)
    throw new UserError("A fleet has a snapshot for each context.", "Name a folder for them with --into FOLDER.");
}

function joinedReport({ answers, unreachable }: FleetOutcome<ContextRun>): CiReport {
  const reports = answers.flatMap(([context, { report }]) => (report ? { context, ...report } : []));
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
  };
}

function joinedTable({ answers, unreachable }: FleetOutcome<ContextRun>): Table {
  const header = answers.find(([, { table }]) => table)?.[1].table?.header ?? ["Note"];
  const rows = answers.flatMap(([context, { table }]) => table?.rows.map((row) => [context, ...row]) ?? []);
  const absent = unreachable.map(({ context, cause }) => [
    context,
    ...header.map((_, column) => (column === 0 ? `Partial: no answer. ${cause}` : "")),
  ]);
  return { header: ["Context", ...header], rows: [...rows, ...absent] };
}

async function printJoined(format: string, outcome: FleetOutcome<ContextRun>): Promise<void> {
  const { answers, unreachable } = outcome;
  if (format === "json")
    return printJson(joinAnswers({ answers: answers.map(([context, { json = {} }]) => [context, json]), unreachable }));
  if (format === "sarif" || format === "github") return printCi(format, joinedReport(outcome));
  if (format === "junit")
    return printText(
      toJunitOfFleet(
        answers.flatMap(([context, { checks }]) => (checks ? [[context, checks] as const] : [])),
        unreachable,
      ),
    );
  if (isTableFormat(format) && (format === "csv" || answers.some(([, { table }]) => table)))
    return printTable(format, joinedTable(outcome));
  const heading = (title: string): Line =>
    format === "markdown" ? `## ${markdownText(title)}` : tone("bold", `── ${title} ──`);
  // Equal answers are told once.
  for (const [text, same] of groupBy(answers, ([, run]) => run.text.join(""))) {
    if (text === "") continue;
    print([heading(same.map(([context]) => context).join(", "))]);
    await write(`${text}\n`);
  }
  for (const { context, cause } of unreachable)
    print([
      heading(context),
      format === "markdown" ? `**Partial:** no answer. ${markdownText(cause)}` : tone("yellow", `No answer. ${cause}`),
      "",
    ]);
}

/** Equal notes are told once. */
function warnOfRuns(runs: readonly ContextRun[]): void {
  const notes = runs.flatMap(({ context, notes: lines }) =>
    lines.flatMap((some) => some).map((line) => ({ context, line })),
  );
  warn(
    [...groupBy(notes, ({ line }) => JSON.stringify(line)).values()].map((same) => [
      tone("dim", `${joinWords(unique(same.map(({ context }) => context)), 3)}: `),
      ...[same[0]?.line ?? ""].flat(),
    ]),
  );
}

export async function askFleet(
  command: string,
  options: CommonOptions<string>,
  runWith: (options: object) => Promise<void>,
): Promise<void> {
  refuseUnfit(command, options);
  const { allContexts, contexts, concurrency, timeout = FLEET_TIMEOUT_SECONDS, ...common } = options;
  const members = await fleetOf(command, options);
  // By default the heap may grow to four times what is alive, and so holds many clusters that were let go long ago.
  setFlagsFromString("--heap-growing-percent=100");
  const work = async (context: string): Promise<ContextRun> => {
    const run: ContextRun = { context, text: [], notes: [], status: EXIT.ok };
    await contextRun.run(run, () => runWith({ ...common, timeout, ...members.get(context) }));
    return run;
  };
  const onProgress = (done: number, running: readonly string[]): void =>
    showProgress(`${done} of ${count(members.size, "context")} done. Reading ${joinWords(running, 3)}`);
  const outcome = await overFleet([...members.keys()], work, { concurrency, onProgress });
  showProgress("");
  const { answers, unreachable } = outcome;
  const [first] = unreachable;
  // A fault of the question, not of any cluster.
  if (
    first &&
    unreachable.length === members.size &&
    members.size > 1 &&
    unreachable.every(({ cause }) => cause === first.cause) &&
    !/https?:/.test(first.cause)
  )
    throw new UserError(first.cause, first.hint);
  warnOfRuns(answers.map(([, run]) => run));
  await printJoined(options.output, outcome);
  warn(unreachable.map(({ context, cause, hint }) => [tone("yellow", "warning"), `: ${context}: ${cause} ${hint}`]));
  if (first)
    warn([
      tone("yellow", `This answer is partial. ${unreachable.length} of ${count(members.size, "context")} gave none.`),
    ]);
  const statuses = answers.map(([, { status }]) => status);
  setStatus(
    statuses.includes(EXIT.no) ? EXIT.no : first || statuses.includes(EXIT.unanswered) ? EXIT.unanswered : EXIT.ok,
  );
}
