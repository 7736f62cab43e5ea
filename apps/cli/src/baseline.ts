/** The baseline file of `risks` and `escalations`. */
import { existsSync, readFileSync } from "node:fs";
import { type Baseline, type BaselineEntry, EMPTY_BASELINE, formatBaseline, parseBaseline } from "@rolegraph/audit";
import { decodeText } from "@rolegraph/manifests";
import { count } from "@rolegraph/rbac";
import { Command } from "commander";
import writeFileAtomic from "write-file-atomic";
import { unreadable, unwritable } from "./failure.ts";
import { reportNotes } from "./output/problems.ts";
import { escapeJson, warn } from "./output/terminal.ts";

export interface BaselineOptions {
  readonly baseline?: string;
  readonly writeBaseline?: string;
}

export function withBaseline(command: Command): Command {
  return command
    .option("--baseline <file>", "leave out the results that this file accepts, unless they got worse")
    .option("--write-baseline <file>", "accept all present results in this file");
}

function textOf(file: string): string {
  try {
    return decodeText(readFileSync(file));
  } catch (error) {
    throw unreadable(file, error);
  }
}

/** The file's text, once it is known to be a baseline. */
export function baselineIn({ baseline: file }: BaselineOptions, section: keyof Baseline): string | undefined {
  if (file === undefined) return undefined;
  const text = textOf(file);
  if (parseBaseline(text, file)[section].some(({ severity, steps }) => (severity ?? steps) === undefined))
    reportNotes([
      `${file} does not say how bad its ${section} were, so it may hide one that got worse. Review them, and write it again.`,
    ]);
  return text;
}

export function writeBaseline(file: string, section: keyof Baseline, entries: readonly BaselineEntry[] = []): void {
  const earlier = existsSync(file) ? parseBaseline(textOf(file), file) : EMPTY_BASELINE;
  try {
    writeFileAtomic.sync(file, escapeJson(formatBaseline({ ...earlier, [section]: entries })));
  } catch (error) {
    throw unwritable(file, error);
  }
  warn([`${file} now accepts ${count(new Set(entries.map(({ id }) => id)).size, "result")} of ${section}.`]);
}
