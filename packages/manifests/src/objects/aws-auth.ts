/** The ConfigMap by which EKS maps IAM roles and users to Kubernetes' users and groups. */
import { type Member, principalOfAccount, type SourceLocation } from "@rolegraph/rbac";
import { type Document, isRecord, textAt } from "../text/document.ts";
import { readSettings } from "../text/settings.ts";
import { parseYaml } from "../text/yaml.ts";
import { Fields } from "./fields.ts";
import { type ObjectReader, sourceAt } from "./object-reader.ts";

const MAPS = { mapRoles: "rolearn", mapUsers: "userarn" };

export function isAwsAuth(object: unknown, kind: string): boolean {
  return (
    kind === "ConfigMap" &&
    textAt(object, "metadata", "name") === "aws-auth" &&
    (textAt(object, "metadata", "namespace") ?? "kube-system") === "kube-system"
  );
}

/** The authenticator reads keys in any letter case, so `roleARN` is `rolearn`. */
function inLowerCase(value: unknown): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(isRecord(value) ? value : {}).map(([key, each]) => [key.toLowerCase(), each]),
  );
}

/** The roles that IAM Identity Center makes for a permission set. */
function principalOfSso(sso: unknown): string | undefined {
  const [set, account, partition = "aws"] = ["permissionsetname", "accountid", "partition"].map((key) =>
    textAt(inLowerCase(sso), key),
  );
  return set && account && `arn:${partition}:iam::${account}:role/AWSReservedSSO_${set}_*`;
}

/** Undefined for what is no mapping. */
export function memberOfMapping(mapping: unknown, source: SourceLocation | undefined): Member | undefined {
  const fields = inLowerCase(mapping);
  const principal = textAt(fields, MAPS.mapRoles) ?? textAt(fields, MAPS.mapUsers) ?? principalOfSso(fields.sso);
  const groups: unknown = fields.groups ?? [];
  if (principal === undefined || !Array.isArray(groups) || !groups.every((group) => typeof group === "string"))
    return undefined;
  const account = principal.split(":")[4] ?? "";
  return {
    name: (textAt(fields, "username") ?? principal).replaceAll("{{AccountID}}", account),
    groups: groups.map((group) => group.replaceAll("{{AccountID}}", account)),
    principal,
    source,
  };
}

/** Undefined for an empty text. The authenticator repairs nothing, so a text that parses counts as it is written. */
function listIn(text: string, refuse: () => never): (Document & { readonly value: unknown[] }) | undefined {
  const parsed = parseYaml(text.split("\n"), 1, true);
  const [written, second] = "documents" in parsed ? parsed.documents : [];
  const { document, problems } = readSettings(text);
  if (written && !second && Array.isArray(written.value)) return { ...written, value: written.value };
  if (!document || document.value === "") return problems.length > 0 ? refuse() : undefined;
  return Array.isArray(document.value) ? { ...document, value: document.value } : refuse();
}

/** Every role and user of such an account signs in under its own ARN, in no group. */
function accountsUnder(data: Fields, source: SourceLocation | undefined): Member[] {
  const refuse = (): never => data.refuse("mapAccounts", "must hold a YAML list of account IDs");
  return (listIn(data.string("mapAccounts"), refuse)?.value ?? []).map((each) => {
    const account = typeof each === "string" || typeof each === "number" ? String(each) : refuse();
    return {
      name: `arn:aws:{{Service}}::${account}:{{Name}}`,
      groups: [],
      principal: principalOfAccount(account),
      source,
    };
  });
}

function membersUnder(data: Fields, key: keyof typeof MAPS, start: SourceLocation | undefined): Member[] {
  const refuse = (): never => data.refuse(key, `must hold a YAML list of {${MAPS[key]}, username, groups}`);
  // People leave the quotes off a name that starts with a template.
  const text = data.string(key).replace(/(username: +)(\{\{.*\S)/g, '$1"$2"');
  const document = listIn(text, refuse);
  if (!document) return [];
  const isBlock = text.includes("\n") && !text.startsWith("[");
  const sourceOf = (index: number): SourceLocation | undefined =>
    start && { ...start, line: start.line + (isBlock ? document.place.at(index).line : 0) };
  return document.value.map((each, index) => memberOfMapping(each, sourceOf(index)) ?? refuse());
}

export const readAwsAuth: ObjectReader = (object, reading) => {
  const data = object.child("data");
  const members = [
    ...(["mapRoles", "mapUsers"] as const).flatMap((key) => membersUnder(data, key, sourceAt(reading, ["data", key]))),
    ...accountsUnder(data, sourceAt(reading, ["data", "mapAccounts"])),
  ];
  return [{ memberList: { kind: "MemberList", name: "aws-auth", members, source: reading.source } }];
};
