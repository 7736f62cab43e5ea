/** Reads who is in which group, from whatever form each file has. */
import {
  EMPTY_SNAPSHOT,
  formatSource,
  type GroupMembers,
  hasMemberLists,
  type Member,
  type Problem,
  type Snapshot,
  UserError,
} from "@rolegraph/rbac";
import type { ManifestFile } from "../manifests.ts";
import { memberOfMapping } from "../objects/aws-auth.ts";
import { dropsInput, readManifests } from "../read.ts";
import { normalize } from "../text/decode.ts";
import { Place } from "../text/document.ts";
import { documentsOf } from "../text/documents.ts";
import { readMemberTable } from "./csv.ts";
import { AccessEntries } from "./eks.ts";
import { GIVEN_LIST, MEMBERS_PROBLEM } from "./problem.ts";
import { ScimDirectory } from "./scim.ts";

/** What the API server puts before the names that an identity provider gives, such as `oidc:`. */
export interface Prefixes {
  readonly userPrefix?: string;
  readonly groupPrefix?: string;
}

const FORMS =
  'Give CSV with the columns "user" and "group", SCIM, the aws-auth ConfigMap, EKS access entries or OpenShift Groups.';

function refusalOf({ name, text }: ManifestFile, problem: Problem | undefined): UserError {
  if (text.includes("\0"))
    return new UserError(`${name} is not text.`, 'If it is a workbook, save its sheet as "CSV UTF-8".');
  if (/"?accessEntries"?:/.test(text))
    return new UserError(
      `${name} lists access entries without their groups.`,
      "Give what aws eks describe-access-entry prints for each.",
    );
  if (problem?.source) return new UserError(`${formatSource(problem.source)}: ${problem.message}`, FORMS);
  return new UserError(
    /\S/.test(text)
      ? `${name} is no member list: it has no header with a user and a group column.`
      : `${name} is empty.`,
    FORMS,
  );
}

/**
 * A snapshot that holds only members, to lay over another. The prefixes go before the names from CSV and SCIM: the
 * other forms hold the cluster's own names. Throws a UserError for a file that is no member list.
 */
export function readMembers(
  files: readonly ManifestFile[],
  { userPrefix = "", groupPrefix = "" }: Prefixes = {},
): Snapshot {
  const [scim, eks] = [new ScimDirectory(), new AccessEntries()];
  const [rows, mapped, problems]: [Member[], Member[], Problem[]] = [[], [], []];
  const report = (problem: Problem): void => void problems.push(problem);
  const add = (value: unknown, file: string, place: Place): boolean => {
    if (Array.isArray(value)) return value.map((each, index) => add(each, file, place.at(index))).includes(true);
    const source = { file, line: place.line };
    const mapping = memberOfMapping(value, source);
    return mapping ? mapped.push(mapping) > 0 : eks.add(value, source) || scim.add(value, file, place);
  };
  const groups: GroupMembers[] = [];
  for (const file of files) {
    const isStructured = /^\s*(?:[{[]|---|- |(?:apiVersion|kind|accessEntry):)/.test(
      normalize(file.text.slice(0, 200)),
    );
    const table = isStructured ? undefined : readMemberTable(file, report);
    for (const row of table ?? []) rows.push(row);
    if (table?.every((row) => row.groups.length === 0))
      report({
        code: MEMBERS_PROBLEM,
        severity: "warning",
        source: { file: file.name, line: 1 },
        message: "This list puts nobody in any group.",
      });
    if (table) continue;
    const { objects } = readManifests([file]);
    const isRead = [...documentsOf(file.text, () => undefined)]
      .map(({ value, place }) => add(value, file.name, place))
      .includes(true);
    const errors = objects.problems.filter(dropsInput);
    if (!isRead && !hasMemberLists(objects))
      throw refusalOf(file, errors[0] ?? (isStructured ? objects.problems[0] : undefined));
    for (const group of objects.groups ?? []) groups.push(group);
    for (const member of objects.memberLists?.flatMap(({ members }) => members) ?? []) mapped.push(member);
    for (const error of errors) report({ ...error, code: MEMBERS_PROBLEM });
  }
  const prefixed = [...rows, ...scim.members(report)].map((each) => ({
    ...each,
    name: userPrefix + each.name,
    groups: each.groups.map((group) => groupPrefix + group),
  }));
  const ofGroups = groups.flatMap(({ name, users, source }) =>
    users.map((user) => ({ name: user, groups: [name], source })),
  );
  const members = [...prefixed, ...ofGroups, ...mapped, ...eks.members()];
  return { ...EMPTY_SNAPSHOT, memberLists: [{ kind: "MemberList", name: GIVEN_LIST, members }], problems };
}
