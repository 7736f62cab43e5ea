import { contextRun, type ContextRun } from "../fleet/run.ts";
import { emit, write } from "./stdout.ts";

// oxlint-disable-next-line no-control-regex -- control characters are what it looks for
const UNPRINTABLE = /[\u0000-\u001F\u007F-\u009F\u061C\u200E\u200F\u2028-\u202E\u2066-\u2069]/g;

/** Users' text with everything escaped that could move the cursor, start a line or turn the text around. */
export function printable(text: string): string {
  return text.search(UNPRINTABLE) < 0
    ? text
    : text.replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 } as const;

export type Tone = keyof typeof CODES;
/** Colour is data until the line is printed, so that all text can be escaped in one place. */
export type Span = string | { readonly text: string; readonly tone: Tone };
export type Line = Span | readonly Span[];

export function tone(name: Tone, text: string): Span {
  return { text, tone: name };
}

export const VERDICT_TONES = { yes: "green", no: "red", unknown: "yellow" } as const;

export function indented(text: string, by: number): string[] {
  return text
    .trimEnd()
    .split("\n")
    .map((line) => " ".repeat(by) + line);
}

function render(line: Line, coloured: boolean): string {
  const spans = (typeof line === "string" || "text" in line ? [line] : line).map((span) => {
    if (typeof span === "string") return printable(span);
    return coloured ? `\u001B[${CODES[span.tone]}m${printable(span.text)}\u001B[0m` : printable(span.text);
  });
  return `${spans.join("").trimEnd()}\n`;
}

export function print(lines: readonly Line[], stream: NodeJS.WriteStream = process.stdout): void {
  const coloured = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  const send = stream === process.stdout ? emit : (text: string) => stream.write(text);
  for (let at = 0; at < lines.length; at += 5000)
    send(
      lines
        .slice(at, at + 5000)
        .map((line) => render(line, coloured))
        .join(""),
    );
}

/** A document of several lines. */
export function printText(text: string): void {
  print(text.trimEnd().split("\n"));
}

/** The line that tells how far long work has come. Only a terminal gets it. */
let progress = "";

/** With "", the line is taken away. A fleet tells its own progress, not that of each context. */
export function showProgress(text: string): void {
  if (!contextRun.getStore()) drawProgress(text);
}

function drawProgress(text: string): void {
  if (!process.stderr.isTTY || text === progress) return;
  progress = text;
  process.stderr.clearLine(0);
  process.stderr.write(`\r${printable(text).slice(0, (process.stderr.columns || 80) - 1)}`);
}

export function warn(lines: readonly Line[]): void {
  const run = contextRun.getStore();
  if (run) return void run.notes.push(lines);
  if (lines.length > 0) drawProgress("");
  print(lines, process.stderr);
}

/** Columns wider than this do not push the next ones out in every row. */
const WIDEST_COLUMN = 72;

export function table(header: readonly string[], rows: readonly (readonly Span[])[]): Line[] {
  const width = (span: Span | undefined): number =>
    printable(typeof span === "string" ? span : (span?.text ?? "")).length;
  const all = [header.map((title) => tone("dim", title)), ...rows];
  const widths = header.map((_, column) =>
    Math.min(
      WIDEST_COLUMN,
      all.reduce((widest, row) => Math.max(widest, width(row[column])), 0),
    ),
  );
  return all.map((row) =>
    row.flatMap((cell, column) => [cell, " ".repeat(Math.max(0, (widths[column] ?? 0) - width(cell)) + 2)]),
  );
}

/** JSON leaves some of those characters as they are. */
export function escapeJson(json: string): string {
  return json.replace(/[\u007F-\u009F\u2028-\u202E\u2066-\u2069]/g, printable);
}

export function toJson(value: unknown, indent?: number): string {
  return escapeJson(JSON.stringify(value, undefined, indent));
}

/** One JSON object with an item a line. It is written as it goes: it may be longer than a string can be. */
export async function printJson<Answer extends { readonly items: Iterable<unknown> }>({
  items,
  ...rest
}: Answer): Promise<void> {
  const fields = Object.entries(rest).filter(([key, value]) => value !== undefined && key !== "offset");
  const run = contextRun.getStore();
  // As text, the answer keeps no part of its cluster in memory.
  if (run)
    return void (run.json = JSON.parse(
      JSON.stringify({ ...Object.fromEntries(fields), items: [...items] }),
    ) as ContextRun["json"]);
  let pending = `{\n${fields.map(([key, value]) => `  ${toJson(key)}: ${toJson(value)},\n`).join("")}  "items": [`;
  let separator = "\n    ";
  for (const item of items) {
    pending += separator + toJson(item);
    separator = ",\n    ";
    if (pending.length < 65_536) continue;
    await write(pending);
    pending = "";
  }
  await write(`${pending}\n  ]\n}\n`);
}
