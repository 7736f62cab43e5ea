/** A member list as a spreadsheet saves it. */
import { type Member, type Problem, UserError } from "@rolegraph/rbac";
import { CsvError, parse } from "csv-parse/browser/esm/sync";
import type { ManifestFile } from "../manifests.ts";
import { normalize } from "../text/decode.ts";
import { MEMBERS_PROBLEM } from "./problem.ts";

const DELIMITERS = [",", ";", "\t", "|"];

/** How many lines may stand above the header. */
const TITLE_LINES = 50;

/** The titles of a column without case and punctuation. Where a file has several, the earliest here counts. */
const TITLES = {
  user: ["user", "username", "users", "login", "userprincipalname", "member", "email", "mail", "members"],
  group: ["group", "groups", "groupname", "team", "teams", "memberof"],
};

interface Header {
  readonly line: number;
  readonly delimiter: string;
  readonly cells: readonly string[];
  readonly user: number;
  readonly group: number;
}

interface Row {
  readonly record: string[];
  readonly info: { readonly lines: number };
}

const plainTitle = (cell: string): string => cell.toLowerCase().replace(/[^a-z]/g, "");

function rowsOf(text: string, delimiter: string): Row[] {
  // The types do not follow the `info` option.
  return parse(text, {
    delimiter,
    info: true,
    relax_column_count: true,
    relax_quotes: true,
    trim: true,
    record_delimiter: "\n",
  }) as unknown as Row[];
}

function headerIn(lines: readonly string[]): Header | undefined {
  for (const [line, text] of lines.slice(0, TITLE_LINES).entries()) {
    for (const delimiter of DELIMITERS) {
      const cells = text.split(delimiter).map(plainTitle);
      const [user, group] = [TITLES.user, TITLES.group].map((titles) =>
        titles.map((title) => cells.indexOf(title)).find((at) => at >= 0),
      );
      if (user !== undefined && group !== undefined) return { line, delimiter, cells, user, group };
    }
  }
  return undefined;
}

/** Only a column with a plural title holds lists. The commas of an LDAP name separate nothing. */
function namesIn(cell: string | undefined, title: string | undefined): string[] {
  const text = cell ?? "";
  const names = /s$|of$/.test(title ?? "") ? text.split(text.includes("=") ? /[;|\n]/ : /[;|\n,]/) : [text];
  return names.map((name) => name.trim()).filter(Boolean);
}

/** Undefined if the text has no header with a user and a group column. */
export function readMemberTable(
  { name: file, text }: ManifestFile,
  report: (problem: Problem) => void,
): Member[] | undefined {
  const lines = normalize(text).split("\n");
  const header = headerIn(lines);
  if (!header) return undefined;
  const fault = (line: number, cause: string, hint: string): UserError =>
    new UserError(`${file}:${header.line + line}: ${cause}`, hint);
  let rows: Row[];
  try {
    rows = rowsOf(lines.slice(header.line).join("\n"), header.delimiter);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const opened = lines.slice(header.line).findIndex((line) => line.split('"').length % 2 === 0) + 1;
    throw fault(
      opened || Number(error.lines),
      "A quoted cell does not end at its closing quote.",
      "Close the quote, or save the file as CSV again.",
    );
  }
  const width = rows[0]?.record.length ?? 0;
  const [userAt, groupAt] = [header.user, header.group].map(
    (at) => rows[0]?.record.findIndex((cell) => plainTitle(cell) === header.cells[at]) ?? at,
  ) as [number, number];
  return rows.flatMap(({ record, info: { lines: line } }) => {
    const [users, groups] = [
      namesIn(record[userAt], header.cells[header.user]),
      namesIn(record[groupAt], header.cells[header.group]),
    ];
    const isHeader =
      plainTitle(record[userAt] ?? "") === header.cells[header.user] &&
      plainTitle(record[groupAt] ?? "") === header.cells[header.group];
    if (isHeader || record[0]?.startsWith("#")) return [];
    if (record.slice(width).some(Boolean))
      throw fault(
        line,
        `This row has more cells than the header's ${width}.`,
        `Put a name that holds "${header.delimiter}" in quotes, and give each group a row of its own.`,
      );
    if ([...users, ...groups].some((name) => name.includes("\uFFFD")))
      throw fault(line, "A name here has a character that is not UTF-8.", 'Save the file as "CSV UTF-8".');
    if ([...users, ...groups].some((name) => /\p{Cc}/u.test(name)))
      throw fault(
        line,
        "A name here holds a line break, a tab or another control character.",
        "Remove it, and give each group a row of its own.",
      );
    const source = { file, line: header.line + line };
    if (users.length === 0 && groups.length > 0)
      report({
        code: MEMBERS_PROBLEM,
        severity: "warning",
        source,
        message:
          "This row names a group and no user, and was skipped. If the user's cell is merged, repeat the name in each row.",
      });
    // A lone cell is a title or a total: a user without a group has an empty cell beside it.
    return record.length < 2 ? [] : users.map((name) => ({ name, groups, source }));
  });
}
