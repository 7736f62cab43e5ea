/** The baseline file of `risks`, `escalations` and `diff`. */
import { existsSync } from "node:fs";
import {
  type Acceptance,
  type Baseline,
  type BaselineEdit,
  editBaseline,
  entriesMatching,
  hasExpired,
  idsNamedBy,
  parseBaseline,
  parseDay,
  today,
} from "@rolegraph/audit";
import { readText } from "@rolegraph/inputs";
import { updateFile } from "@rolegraph/inputs/write-file";
import { decodeText } from "@rolegraph/manifests";
import type { AnswerOf } from "@rolegraph/questions";
import { count, joinWords, unique, UserError } from "@rolegraph/rbac";
import { escapeJson } from "@rolegraph/reports";
import { Command, Option } from "commander";
import type { Result } from "./command.ts";
import { collect } from "./options.ts";
import { Run } from "./run.ts";

export interface BaselineOptions extends Acceptance {
  readonly accept?: string[];
  readonly prune?: boolean;
  readonly baseline?: string;
  readonly writeBaseline?: string;
}

/** An answer with one of these is about a part of the results, and knows nothing of the other entries. */
const NARROWING = ["namespace", "as", "asGroup", "target", "ignore"] as const;

export function withAcceptance(command: Command, results: string): Command {
  return command
    .option("--accept <id>", `add the ${results} with this id, or pattern, to --baseline (repeatable)`, collect)
    .option("--reason <text>", "when accepting: why")
    .option("--owner <name>", "when accepting: who answers for it")
    .option("--expires <date>", "when accepting: the last day on which it counts", (text) =>
      parseDay(text, "--expires"),
    );
}

export function withBaseline(command: Command): Command {
  command
    .option("--baseline <file>", "leave out the results that this file accepts, unless they got worse")
    .addOption(
      new Option("--write-baseline <file>", "accept all present results in this file").conflicts(["accept", "prune"]),
    )
    .option("--prune", "remove the entries that no longer occur from --baseline");
  return withAcceptance(command, "results");
}

/** Gives the file's new text. */
async function editFile(file: string, edits: Partial<Record<keyof Baseline, BaselineEdit>>): Promise<string> {
  let text = "";
  await updateFile(file, (content) => {
    text = editBaseline(content && decodeText(content), edits, file);
    return escapeJson(text);
  });
  return text;
}

/** The file's text, once it is known to be a baseline. */
export function baselineIn(run: Run, options: BaselineOptions, section: keyof Baseline): string | undefined {
  const { baseline: file, accept, prune, reason, owner, expires } = options;
  if ((accept ?? prune) && file === undefined)
    throw new UserError("--accept and --prune change a baseline, and none is named.", "Add --baseline FILE.");
  if ((reason ?? owner ?? expires) !== undefined && !accept && options.writeBaseline === undefined)
    throw new UserError(
      "--reason, --owner and --expires describe what is being accepted.",
      "Add --accept ID or --write-baseline FILE.",
    );
  if (hasExpired(options, today()))
    throw new UserError(`--expires ${expires ?? ""} has passed.`, "Give a day from today on.");
  if (file === undefined || (accept && !existsSync(file))) return undefined;
  const text = readText(file);
  if (parseBaseline(text, file)[section].some(({ severity, steps }) => (severity ?? steps) === undefined))
    run.note([
      `${file} does not say how bad its ${section} were, so it may hide one that got worse. Review them, and write it again.`,
    ]);
  return text;
}

export function editsBaseline({ writeBaseline, accept, prune }: BaselineOptions): boolean {
  return (writeBaseline ?? accept ?? prune) !== undefined;
}

export async function writeBaselineFile(
  run: Run,
  options: BaselineOptions & Partial<Record<(typeof NARROWING)[number], unknown>>,
  section: keyof Baseline,
  { entries = [], stale, partial, unread }: AnswerOf<keyof Baseline>,
): Promise<Result> {
  const { accept, prune, reason, owner, expires } = options;
  const file = options.writeBaseline ?? options.baseline ?? "";
  if (prune && (!stale || partial))
    throw new UserError(
      "Part of the source was not read or not asked about, so no entry is known to be stale.",
      "Prune with the whole source, and without --as.",
    );
  const isAll = options.writeBaseline !== undefined;
  const edit = {
    remove: prune ? stale?.map(({ id }) => id) : [],
    accept: isAll ? entries : entriesMatching(entries, accept ?? []),
    acceptance: { reason, owner, expires },
    renew: idsNamedBy(entries, accept ?? []),
    isPartial: partial,
    dropsOthers: isAll && NARROWING.every((flag) => options[flag] === undefined),
  };
  const now = parseBaseline(await editFile(file, { [section]: edit }))[section];
  run.warn([
    `${file} now accepts ${count(new Set(now.map(({ id }) => id)).size, "result")} of ${section}, one for each subject and ${section === "risks" ? "rule in each scope" : "target"}.`,
  ]);
  return { answer: { partial, unread } };
}

/** Adds to the baseline what a change opens, and gives its new text. */
export async function acceptOpened(run: Run, options: BaselineOptions, opened: Baseline): Promise<string> {
  const { baseline: file = "", accept = [], reason, owner, expires } = options;
  const all = [...opened.risks, ...opened.escalations];
  const [chosen, renew] = [new Set(entriesMatching(all, accept)), idsNamedBy(all, accept)];
  const editOf = (entries: Baseline["risks"]): BaselineEdit => ({
    accept: entries.filter((entry) => chosen.has(entry)),
    acceptance: { reason, owner, expires },
    renew,
    // The change shows only a part of what an entry may already accept.
    isPartial: true,
  });
  const text = await editFile(file, { risks: editOf(opened.risks), escalations: editOf(opened.escalations) });
  run.warn([`${file} now also accepts ${joinWords(unique([...chosen].map(({ id }) => `"${id}"`)), 10)}.`]);
  return text;
}
