import { type Gap, hidingGaps, noneRead, type Severity } from "@rolegraph/rbac";

// oxlint-disable-next-line no-control-regex -- control characters are what it looks for
const UNPRINTABLE = /[\u0000-\u001F\u007F-\u009F\u061C\u200E\u200F\u2028-\u202E\u2066-\u2069]/g;

/** Users' text with everything escaped that could move the cursor, start a line or turn the text around. */
export function printable(text: string): string {
  return text.search(UNPRINTABLE) < 0
    ? text
    : text.replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export type Tone = "bold" | "dim" | "red" | "green" | "yellow";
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

export const SEVERITY_TONES: Readonly<Record<Severity, Tone>> = { error: "red", warning: "yellow", note: "dim" };

export type Paint = (tone: Tone, text: string) => string;

export function formatLine(line: Line, paint?: Paint): string {
  const spans = (typeof line === "string" || "text" in line ? [line] : line).map((span) => {
    const text = printable(typeof span === "string" ? span : span.text);
    return typeof span === "string" || !paint ? text : paint(span.tone, text);
  });
  return `${spans.join("").trimEnd()}\n`;
}

/** A section with its title, after an empty line. Nothing if it has no lines. */
export function section(title: string, lines: readonly Line[]): Line[] {
  return lines.length > 0 ? ["", tone("bold", title), ...lines] : [];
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

/** The last line of a list of results: their counts, or that there is none. */
export function totalsLine(
  counts: readonly string[],
  noun: string,
  { total, accepted = 0, unread }: { total: number; accepted?: number; unread: readonly Gap[] },
): string {
  const kind = accepted > 0 ? `new ${noun}` : noun;
  if (total === 0) return noneRead(`No ${kind}s.`, kind, unread);
  return counts.join(", ") + (hidingGaps(unread).length > 0 ? ", among what could be read" : "");
}
