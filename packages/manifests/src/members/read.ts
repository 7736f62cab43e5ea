/** Reads who is in which group, from whatever form each file has. */
import { Directory } from "./directory.ts";
import {
  count,
  type Declared,
  EMPTY_SNAPSHOT,
  formatSource,
  type GroupMembers,
  hasMemberLists,
  type Member,
  type MemberList,
  type Problem,
  type Snapshot,
  type SourceLocation,
  unique,
  UserError,
} from "@rolegraph/rbac";
import type { ManifestFile } from "../manifests.ts";
import { memberOfMapping } from "../objects/aws-auth.ts";
import { dropsInput, readManifests } from "../read.ts";
import { normalize } from "../text/decode.ts";
import { dig, Place, textAt, type TextProblem } from "../text/document.ts";
import { documentsOf } from "../text/documents.ts";
import { readMemberTable } from "./csv.ts";
import { AccessEntries } from "./eks.ts";
import { GIVEN_LIST, MEMBERS_PROBLEM } from "./problem.ts";
import { countMembers, fileNames } from "./reading.ts";
import { outputsIn } from "./yaml-outputs.ts";

/** What the API server puts before the names that an identity provider gives, such as `oidc:`. As there, `-` means none. */
export interface Prefixes {
  readonly userPrefix?: string;
  readonly groupPrefix?: string;
}

/** Reads further forms, and may say what a file that nothing reads was meant to be. */
export interface ExportReader {
  /** False for a value that is none of its forms. */
  add(value: unknown, source: SourceLocation): boolean;
  refusalOf(file: ManifestFile): UserError | undefined;
  /** Once all files are read. */
  finish(
    entries: AccessEntries,
    report: (problem: Problem) => void,
  ): Pick<MemberList, "clouds" | "grants" | "roles" | "omissions">;
}

const FORMS =
  'Give CSV with the columns "user" and "group", JSON of SCIM, Entra ID, Okta or Keycloak, aws-auth, OpenShift Groups, or an export of EKS, GKE or AKS as docs/reference/clouds.md makes it.';

/** Exports that are known, and not read. */
const OTHER_FORMATS: readonly (readonly [name: string, sign: RegExp])[] = [
  ["LDIF, in which members go by their DN and not by their user name", /^dn::? /m],
  ["from Google's Directory API, which does not name the group", /"admin#directory#/],
  ["XML", /^\s*<\?xml|^\s*<Objs /],
];

function refusalOf({ name, text }: ManifestFile, problem: Problem | undefined): UserError {
  const [format] = OTHER_FORMATS.find(([, sign]) => sign.test(text)) ?? [];
  if (format !== undefined) return new UserError(`${name} is ${format}. Rolegraph does not read that.`, FORMS);
  if (text.includes("\0"))
    return new UserError(`${name} is not text.`, 'If it is a workbook, save its sheet as "CSV UTF-8".');
  if (problem?.source) return new UserError(`${formatSource(problem.source)}: ${problem.message}`, FORMS);
  return new UserError(
    /\S/.test(text)
      ? `${name} is no member list: it has no header with a user and a group column.`
      : `${name} is empty.`,
    FORMS,
  );
}

function withPrefixes(member: Member, prefixes: Prefixes): Member {
  const [user, group] = [prefixes.userPrefix, prefixes.groupPrefix].map((each = "") => (each === "-" ? "" : each)) as [
    string,
    string,
  ];
  if (user + group === "") return member;
  const inGroups = (names: readonly string[]): string[] => names.map((name) => group + name);
  return {
    ...member,
    name: user + member.name,
    groups: inGroups(member.groups),
    otherNames: member.otherNames?.map((name) => name && user + name),
    otherGroups: member.otherGroups?.map(({ name, replaces }) => ({
      name: group + name,
      replaces: replaces && inGroups(replaces),
    })),
  };
}

/**
 * A snapshot that holds only members, to lay over another. The prefixes go before the names from CSV and directories: the
 * other forms hold the cluster's own names. Throws a UserError for a file that is no member list.
 */
export function readMembers(files: readonly ManifestFile[], prefixes: Prefixes = {}, clouds?: ExportReader): Snapshot {
  const readings: string[] = [];
  const [directory, eks] = [new Directory(), new AccessEntries()];
  const [rows, mapped, problems]: [Member[], Member[], Problem[]] = [[], [], []];
  const report = (problem: Problem): void => void problems.push(problem);
  const add = (value: unknown, file: string, place: Place, offset: number): boolean => {
    const source = { file, line: place.line + offset };
    if (dig(value, "accessEntry") ?? dig(value, "associatedAccessPolicies")) return eks.add(value, source);
    if (clouds?.add(value, source)) return true;
    if (Array.isArray(value))
      return value.map((each, index) => add(each, file, place.at(index), offset)).includes(true);
    if (textAt(value, "kind") !== undefined) return false;
    const mapping = memberOfMapping(value, source);
    return mapping ? mapped.push(mapping) > 0 : eks.add(value, source) || directory.add(value, file, place);
  };
  const [groups, lists]: [GroupMembers[], Pick<MemberList, "members" | "clouds" | "authenticationMode">[]] = [[], []];
  for (const file of files) {
    const isStructured =
      /^\s*(?:[{[]|---|- |(?:apiVersion|kind|accessEntr\w+|associatedAccessPolicies|cluster(?:Name)?|principalArn|auditConfigs|bindings|etag|description|includedPermissions|aadProfile):)/.test(
        normalize(file.text.slice(0, 200)),
      );
    const table = isStructured ? undefined : readMemberTable(file, report);
    for (const row of table?.members ?? []) rows.push(row);
    if (table) readings.push(table.reading);
    if (table?.members.every((row) => row.groups.length === 0))
      report({
        code: MEMBERS_PROBLEM,
        severity: "warning",
        source: { file: file.name, line: 1 },
        message: "This list puts nobody in any group.",
      });
    if (table) continue;
    const remarks: TextProblem[] = [];
    const read = outputsIn(file.text).flatMap(({ text, offset }) =>
      Array.from(
        documentsOf(text, (remark) => remarks.push(remark)),
        ({ value, place }) => add(value, file.name, place, offset),
      ),
    );
    const isRead = read.includes(true);
    // An export of ten thousand entries is not parsed again.
    const isWhole = isRead && !read.includes(false) && remarks.length === 0;
    const { objects } = readManifests(isWhole ? [] : [file]);
    for (const list of objects.memberLists ?? []) lists.push(list);
    for (const { reason, source } of hasMemberLists(objects) ? objects.gaps : [])
      if (/eks/i.test(reason) || reason.startsWith("ClusterConfig"))
        report({
          code: MEMBERS_PROBLEM,
          severity: reason.startsWith("Terraform") ? "error" : "warning",
          source,
          message: `${reason}.`,
        });
    const errors = objects.problems.filter(dropsInput);
    if (!isRead && !hasMemberLists(objects))
      throw clouds?.refusalOf(file) ?? refusalOf(file, errors[0] ?? (isStructured ? objects.problems[0] : undefined));
    for (const group of objects.groups ?? []) groups.push(group);
    for (const error of errors) report({ ...error, code: MEMBERS_PROBLEM });
  }
  const listed = directory.read(
    report,
    rows.some((row) => row.groups.length > 0),
  );
  if (listed) readings.push(listed.reading);
  const prefixed = [...rows, ...(listed?.members ?? [])].map((each) => withPrefixes(each, prefixes));
  const ofGroups = groups.flatMap(({ name, users, source }) =>
    users.map((user) => ({ name: user, groups: [name], source })),
  );
  const [rest, all] = [clouds?.finish(eks, report), [...lists, ...[eks.list() ?? []].flat()]];
  const given = unique([...all, rest].flatMap((each) => each?.clouds ?? []));
  const ofCluster = [...ofGroups, ...mapped, ...all.flatMap(({ members }) => members)];
  const filesOf = (found: readonly Declared[]): string => fileNames(found.flatMap(({ source }) => source?.file ?? []));
  if (ofCluster.length > 0) readings.push(`${filesOf(ofCluster)} gave ${countMembers(ofCluster)}.`);
  if (rest?.grants?.length)
    readings.push(`${filesOf(rest.grants)} gave ${count(rest.grants.length, "grant")} outside RBAC.`);
  const list: MemberList = {
    kind: "MemberList",
    name: GIVEN_LIST,
    members: [...prefixed, ...ofCluster],
    readings,
    ...rest,
    clouds: given.length > 0 ? given : undefined,
    authenticationMode: all.findLast((each) => each.authenticationMode)?.authenticationMode,
  };
  return { ...EMPTY_SNAPSHOT, memberLists: [list], problems };
}
