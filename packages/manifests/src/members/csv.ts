/** A member list as a spreadsheet or a directory saves it. */
import { append, joinWords, type Member, type Problem, quoted, unique, UserError } from "@rolegraph/rbac";
import { CsvError, parse } from "csv-parse/browser/esm/sync";
import type { ManifestFile } from "../manifests.ts";
import { normalize } from "../text/decode.ts";
import { groupsIn, isActiveBy, isTypeName, listIn } from "./cells.ts";
import { type Columns, columnsOf, headerIn, plainTitle } from "./columns.ts";
import { nestingOf } from "./nesting.ts";
import { MEMBERS_PROBLEM } from "./problem.ts";
import { countMembers, fileNames, inactiveInWords, type ReadList } from "./reading.ts";

interface Row {
  readonly cells: readonly string[];
  readonly line: number;
}

/** The header and what follows it. `above` lines come before. */
function rowsOf(file: string, lines: readonly string[], above: number, delimiter: string): Row[] {
  const own = lines.slice(above);
  const options = {
    delimiter,
    info: true,
    relax_column_count: true,
    relax_quotes: true,
    trim: true,
    record_delimiter: "\n",
  };
  try {
    // The types do not follow the `info` option.
    const rows = parse(own.join("\n"), options) as unknown as { record: string[]; info: { lines: number } }[];
    return rows.map(({ record, info }) => ({ cells: record, line: above + info.lines }));
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const opened = own.findIndex((line) => line.split('"').length % 2 === 0) + 1;
    throw new UserError(
      `${file}:${above + (opened || Number(error.lines))}: A quoted cell does not end at its closing quote.`,
      "Close the quote, or save the file as CSV again.",
    );
  }
}

/** A column that is mostly filled, and has no display names with their spaces, goes before the others. */
function inOrderOfUse(users: readonly number[], rows: readonly Row[]): number[] {
  const isPoor = (at: number): number =>
    Number(rows.filter(({ cells }) => /^$|^[^@,;]* [^@]*$/.test(cells[at] ?? "")).length * 2 > rows.length);
  return users.length > 1 ? users.toSorted((a, b) => isPoor(a) - isPoor(b)) : [...users];
}

function faultOfNames(names: readonly string[]): readonly [cause: string, hint: string] | undefined {
  if (names.some(isTypeName))
    return [
      "A cell holds the name of a type where the groups should be.",
      "Join the list before you export it. In PowerShell: Select-Object UserPrincipalName, @{n='MemberOf'; e={$_.MemberOf -join ';'}}",
    ];
  if (names.some((name) => name.includes("\uFFFD")))
    return ["A name here has a character that is not UTF-8.", 'Save the file as "CSV UTF-8".'];
  return names.some((name) => /\p{Cc}/u.test(name))
    ? ["A name here holds a line break, a tab or another control character.", "Remove it."]
    : undefined;
}

function columnsInWords(header: readonly string[], columns: Columns): string[] {
  const titles = (places: readonly number[], conjunction?: string): string =>
    joinWords(quoted(unique(places.map((at) => header[at] ?? ""))), 5, conjunction);
  const either = (main: readonly number[], others: readonly number[]): string =>
    titles(main) + (others.length > 0 ? ` (or ${titles(others, "or")}, if bindings name those)` : "");
  const { users, groups, groupSpellings } = columns;
  const used = Object.values({ ...columns }).flat();
  const ignored = header.flatMap((title, at) => (title === "" || used.includes(at) ? [] : at));
  return [
    `Users are from ${either(users.slice(0, 1), users.slice(1))}, and groups from ${either(groups, groupSpellings)}.`,
    ...(ignored.length > 0 ? [`Ignored: ${titles(ignored)}.`] : []),
  ];
}

/** Undefined if the text has no header with a user and a group column. */
export function readMemberTable(
  { name: file, text }: ManifestFile,
  report: (problem: Problem) => void,
): ReadList | undefined {
  const lines = normalize(text).split("\n");
  const found = headerIn(lines);
  if (!found) return undefined;
  const [first, ...rest] = rowsOf(file, lines, found.line, found.delimiter);
  const header = first?.cells ?? [];
  const isHeader = ({ cells }: Row): boolean =>
    header.every((title, at) => plainTitle(cells[at] ?? "") === plainTitle(title));
  // A lone cell is a title or a total: a user without a group has an empty cell beside it.
  const rows = rest.filter(
    (row) => row.cells.length > 1 && row.cells.some(Boolean) && !row.cells[0]?.startsWith("#") && !isHeader(row),
  );
  const titled = columnsOf(header);
  const columns = { ...titled, users: inOrderOfUse(titled.users, rows) };
  const holdsLists = plainTitle(header[columns.users[0] ?? 0] ?? "").endsWith("s");
  const [members, inactive, parents]: [Member[], string[], Map<string, string[]>] = [
    [],
    [],
    new Map<string, string[]>(),
  ];
  const unknownStates = new Set<string>();

  for (const { cells, line } of rows) {
    const source = { file, line };
    const warn = (message: string): void => report({ code: MEMBERS_PROBLEM, severity: "warning", source, message });
    const at = (places: readonly number[]): string[] => places.map((place) => cells[place] ?? "");
    if (cells.slice(header.length).some(Boolean))
      throw new UserError(
        `${file}:${line}: This row has more cells than the header's ${header.length}.`,
        `Put a name or a list that holds "${found.delimiter}" in quotes.`,
      );
    const [own = "", ...otherNames] = at(columns.users);
    const cell = own || (otherNames.find(Boolean) ?? "");
    const listed = listIn(cell);
    const users = holdsLists || listed.every((name) => name.includes("@")) ? listed : [cell];
    const size = columns.groupCount.length > 0 ? Number(at(columns.groupCount)[0]) : undefined;
    const read = at(columns.groups).map((each) => groupsIn(each, size));
    const groups = unique(read.flatMap((each) => each.groups));
    const fault = faultOfNames([...users, ...groups, ...at(columns.groups).filter(isTypeName)]);
    if (fault) throw new UserError(`${file}:${line}: ${fault[0]}`, fault[1]);
    if (users.length === 0 && groups.length > 0)
      warn(
        "This row names a group and no user, and was skipped. If the user's cell is merged, repeat the name in each row.",
      );
    if (at(columns.type).some((type) => /(?:^|\.)group$/i.test(type))) {
      for (const name of users) for (const group of groups) append(parents, name, group);
      continue;
    }
    const states = [...columns.active, ...columns.inactive].map((place) => {
      const state = cells[place] ?? "";
      const isActive = isActiveBy(state, columns.inactive.includes(place));
      if (isActive === undefined && !unknownStates.has(state) && unknownStates.add(state).size <= 3)
        warn(
          `Rolegraph does not know whether "${state}" under "${header[place] ?? ""}" means active, and counts such users as members.`,
        );
      return isActive;
    });
    const otherGroups = [
      ...read.flatMap(({ others }) => others),
      ...at(columns.groupSpellings)
        .filter(Boolean)
        .map((name) => ({ name })),
    ];
    for (const name of users) {
      if (states.includes(false)) inactive.push(name);
      else
        members.push({
          ...{ name, groups, source },
          ...(otherNames.length > 0 && users.length === 1 && { otherNames }),
          ...(otherGroups.length > 0 && { otherGroups }),
        });
    }
  }
  const withParents = nestingOf(parents, file);
  const all =
    parents.size > 0 ? members.map((each) => ({ ...each, groups: unique(each.groups.flatMap(withParents)) })) : members;
  const reading = [
    `${fileNames([file])} gave ${countMembers(all)}.`,
    ...columnsInWords(header, columns),
    ...(parents.size > 0 ? [`Taken for nested groups: ${joinWords([...parents.keys()], 3)}.`] : []),
    ...inactiveInWords(inactive),
  ];
  return { members: all, reading: reading.join(" ") };
}
