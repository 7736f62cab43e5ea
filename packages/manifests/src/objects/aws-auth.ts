/** The ConfigMap by which EKS maps IAM roles and users to Kubernetes' users and groups. */
import type { Member, SourceLocation } from "@rolegraph/rbac";
import { isRecord, textAt } from "../text/document.ts";
import { readSettings } from "../text/settings.ts";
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

/** The authenticator reads keys in any letter case, so `roleARN` is `rolearn`. Undefined for what is no mapping. */
export function memberOfMapping(mapping: unknown, source: SourceLocation | undefined): Member | undefined {
  const fields = isRecord(mapping)
    ? Object.fromEntries(Object.entries(mapping).map(([key, value]) => [key.toLowerCase(), value]))
    : {};
  const principal = textAt(fields, MAPS.mapRoles) ?? textAt(fields, MAPS.mapUsers);
  const groups: unknown = fields.groups ?? [];
  if (principal === undefined || !Array.isArray(groups) || !groups.every((group) => typeof group === "string"))
    return undefined;
  const account = principal.split(":")[4] ?? "";
  return {
    name: (textAt(fields, "username") ?? principal).replaceAll("{{AccountID}}", account),
    groups,
    principal,
    source,
  };
}

function membersUnder(data: Fields, key: keyof typeof MAPS, start: SourceLocation | undefined): Member[] {
  const refuse = (): never => data.refuse(key, `must hold a YAML list of {${MAPS[key]}, username, groups}`);
  // People leave the quotes off a name that starts with a template.
  const text = data.string(key).replace(/(username: +)(\{\{.*\S)/g, '$1"$2"');
  const { document, problems } = readSettings(text);
  if (!document) return problems.length > 0 ? refuse() : [];
  const isBlock = text.includes("\n") && !text.startsWith("[");
  const sourceOf = (index: number): SourceLocation | undefined =>
    start && { ...start, line: start.line + (isBlock ? document.place.at(index).line : 0) };
  return Array.isArray(document.value)
    ? document.value.map((each, index) => memberOfMapping(each, sourceOf(index)) ?? refuse())
    : refuse();
}

export const readAwsAuth: ObjectReader = (object, reading) => {
  const data = object.child("data");
  const members = (["mapRoles", "mapUsers"] as const).flatMap((key) =>
    membersUnder(data, key, sourceAt(reading, ["data", key])),
  );
  return [{ memberList: { kind: "MemberList", name: "aws-auth", members, source: reading.source } }];
};
