/** Tables as text in which users' text stays text. */

export interface Table {
  readonly header: readonly string[];
  readonly rows: readonly (readonly string[])[];
  /** Further rows, each batch of which is made only when it is written. */
  readonly more?: Iterable<Table["rows"]>;
}

/** As a code span, where no markup, link, mention or emoji comes alive. */
export function markdownCode(text: string): string {
  const flat = text.replace(/[\r\n\u2028\u2029]+/g, " ");
  const fence = "`".repeat(1 + (flat.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0));
  return flat === "" ? "" : flat.includes("`") ? `${fence} ${flat} ${fence}` : fence + flat + fence;
}

/** For a sentence of ours that may hold a name: every word that is more than letters becomes code. */
export function markdownText(text: string): string {
  return text.replace(/\s+/g, " ").replace(/\S+/g, (word) => {
    const [, start = "", core = "", end = ""] = /^(\(?)(.*?)(\)?[.,;:?]?)$/.exec(word) ?? [];
    return /^[\p{L}\d][\p{L}\d,'-]*$/u.test(core)
      ? word
      : core === ""
        ? markdownCode(word)
        : start + markdownCode(core) + end;
  });
}

export function markdownRows(rows: Table["rows"]): string {
  // Inside a table a pipe ends the cell even in code. Parsers differ on a backslash before its escape, so that leaves the code.
  const cell = (text: string): string =>
    text
      .split(/(?<!\\)(\\+)(?=\|)/)
      .map((part, index) => (index % 2 ? "&#92;".repeat(part.length) : markdownCode(part).replaceAll("|", "\\|")))
      .join("");
  return rows.map((row) => markdownLine(row.map(cell))).join("");
}

const markdownLine = (cells: readonly string[]): string => `| ${cells.join(" | ")} |\n`;

export function toMarkdown({ header, rows }: Table): string {
  return markdownLine(header) + markdownLine(header.map(() => "---")) + markdownRows(rows);
}

/** A cell that a spreadsheet would take for a formula gets an apostrophe in front. */
export function csvRows(rows: Table["rows"]): string {
  const cell = (text: string): string => `"${text.replace(/^\s*[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
  return rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("");
}

export function toCsv({ header, rows }: Table): string {
  return csvRows([header, ...rows]);
}
