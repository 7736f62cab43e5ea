/** An answer in the shape that one format takes, and its text. */
import { type Suite, toJunit } from "./junit.ts";
import { type CiReport, toGithubAnnotations, toSarif } from "./sarif.ts";
import { csvRows, markdownRows, type Table, toCsv, toMarkdown } from "./tables.ts";
import { formatLine, indented, type Line, type Paint, printable } from "./terminal/lines.ts";

export interface JsonAnswer {
  readonly items: Iterable<unknown>;
}

/** The shapes in which an answer can be shown. Each is made only if its format is asked for. */
export interface Views {
  readonly json?: () => JsonAnswer;
  /** For CSV and Markdown. */
  readonly table?: () => Table;
  /** For SARIF and GitHub's annotations. */
  readonly ci?: () => CiReport;
  /** A suite for each context. */
  readonly junit?: () => readonly Suite[];
  /** A document that is safe as it is. */
  readonly text?: () => string;
  /** For a terminal, and for any format that no other view takes. */
  readonly lines?: () => Iterable<Line>;
}

export type Output = { readonly [Name in keyof Views]: ReturnType<NonNullable<Views[Name]>> };

const VIEW_OF_FORMAT = new Map<string, keyof Views>([
  ["json", "json"],
  ["csv", "table"],
  ["markdown", "table"],
  ["sarif", "ci"],
  ["github", "ci"],
  ["junit", "junit"],
]);

export function outputOf(views: Views, format: string): Output {
  const name = [VIEW_OF_FORMAT.get(format), "text", "lines"].find(
    (each) => each !== undefined && views[each as keyof Views],
  );
  return name === undefined ? {} : { [name]: views[name as keyof Views]?.() };
}

/** JSON leaves some unprintable characters as they are. */
export function escapeJson(json: string): string {
  return json.replace(/[\u007F-\u009F\u2028-\u202E\u2066-\u2069]/g, printable);
}

export function toJson(value: unknown, indent?: number): string {
  return escapeJson(JSON.stringify(value, undefined, indent));
}

/** One object with an item a line. */
function* jsonPieces({ items, ...rest }: JsonAnswer): Generator<string> {
  const fields = Object.entries(rest).filter(([key, value]) => value !== undefined && key !== "offset");
  yield `{\n${fields.map(([key, value]) => `  ${toJson(key)}: ${toJson(value)},\n`).join("")}  "items": [`;
  let separator = "";
  for (const item of items) {
    yield `${separator}\n    ${toJson(item)}`;
    separator = ",";
  }
  yield "\n  ]\n}\n";
}

export interface TextOptions {
  readonly paint?: Paint;
  readonly version: string;
  /** The address of a file for SARIF, if there is such a file. */
  readonly uriOf: (file: string) => string | undefined;
}

/** The text in pieces: it may be longer than a string can be. */
export function* textOf(output: Output, format: string, { paint, version, uriOf }: TextOptions): Generator<string> {
  const { json, table, ci, junit, text } = output;
  if (json) yield* jsonPieces(json);
  if (table) {
    const [whole, more] = format === "csv" ? [toCsv, csvRows] : [toMarkdown, markdownRows];
    yield whole({ ...table, rows: table.rows.map((row) => row.map(printable)) });
    for (const rows of table.more ?? []) for (const row of rows) yield more([row.map(printable)]);
  }
  if (ci && format === "sarif") yield `${toJson(toSarif(ci, version, uriOf), 2)}\n`;
  if (text !== undefined) yield text;
  const lines = junit
    ? indented(toJunit(junit), 0)
    : ci && format === "github"
      ? toGithubAnnotations(ci, uriOf)
      : output.lines;
  for (const line of lines ?? []) yield formatLine(line, paint);
}
