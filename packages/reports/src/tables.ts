/** Tables as text in which users' text stays text. */

export interface Table {
  readonly header: readonly string[];
  readonly rows: readonly (readonly string[])[];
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

export function toMarkdown({ header, rows }: Table): string {
  // Inside a table a pipe ends the cell even in code. Parsers differ on a backslash before its escape, so that leaves the code.
  const cell = (text: string): string =>
    text
      .split(/(?<!\\)(\\+)(?=\|)/)
      .map((part, index) => (index % 2 ? "&#92;".repeat(part.length) : markdownCode(part).replaceAll("|", "\\|")))
      .join("");
  const lines = [header, header.map(() => "---"), ...rows.map((row) => row.map(cell))];
  return lines.map((cells) => `| ${cells.join(" | ")} |\n`).join("");
}

/** A cell that a spreadsheet would take for a formula gets an apostrophe in front. */
export function toCsv({ header, rows }: Table): string {
  const cell = (text: string): string => `"${text.replace(/^\s*[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
  return [header, ...rows].map((row) => `${row.map(cell).join(",")}\r\n`).join("");
}
