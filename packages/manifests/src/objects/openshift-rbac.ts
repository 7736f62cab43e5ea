/** OpenShift's own RBAC kinds, converted as its API server converts them to Kubernetes'. */
import { subjectOfUser } from "@rolegraph/rbac";
import type { Fields } from "./fields.ts";
import { readName } from "./metadata.ts";
import { pathSegment } from "./names.ts";
import type { ObjectReader } from "./object-reader.ts";
import { linesOf, readBinding, readRole } from "./rbac.ts";

function convertRule(rule: Fields): Record<string, unknown>[] {
  const { attributeRestrictions, nonResourceURLs, ...rest } = rule.raw;
  // OpenShift drops a rule with restrictions rather than widen it.
  if (attributeRestrictions !== undefined && attributeRestrictions !== null) return [];
  const resources = rule.strings("resources");
  const urls = rule.strings("nonResourceURLs") ? [{ verbs: rest.verbs, nonResourceURLs }] : [];
  if (!resources && urls.length > 0) return urls;
  // Only a rule that leaves apiGroups out altogether is OpenShift 3's "everything".
  const everything =
    !rule.has("apiGroups") &&
    resources?.join() === "*" &&
    rule.strings("verbs")?.join() === "*" &&
    !rule.strings("resourceNames");
  return [{ ...rest, apiGroups: rule.strings("apiGroups") ?? [everything ? "*" : ""] }, ...urls];
}

export const readOpenShiftRole: ObjectReader = (object, reading) => {
  const converted = object
    .children("rules")
    .flatMap((rule, index) => convertRule(rule).map((each) => ({ each, index })));
  const raw = { ...object.raw, rules: converted.map(({ each }) => each) };
  const lines = linesOf(object, reading);
  const ruleLines = lines && converted.map(({ index }) => lines[index] ?? 1);
  return readRole(object.restated(raw), reading).map((part) =>
    "rbac" in part ? { rbac: { ...part.rbac, ruleLines } } : part,
  );
};

export const readOpenShiftBinding: ObjectReader = (object, reading) => {
  const roleRef = object.child("roleRef");
  // The old lists of names, where present, replace `subjects`.
  const subjects =
    object.has("userNames") || object.has("groupNames")
      ? [
          ...(object.strings("userNames") ?? []).map(subjectOfUser),
          ...(object.strings("groupNames") ?? []).map((name) => ({ kind: "Group", name })),
        ]
      : object.children("subjects").map((subject) => ({
          kind: subject.string("kind").replace(/^System/, ""),
          name: subject.raw.name,
          namespace: subject.raw.namespace,
        }));
  const raw = {
    ...Object.fromEntries(Object.entries(object.raw).filter(([key]) => key !== "userNames" && key !== "groupNames")),
    roleRef: { kind: roleRef.string("namespace") === "" ? "ClusterRole" : "Role", name: roleRef.raw.name },
    subjects,
  };
  return readBinding(object.restated(raw), reading);
};

export const readOpenShiftGroup: ObjectReader = (object, reading) => {
  const name = readName(object.child("metadata"), reading, pathSegment);
  return [{ group: { kind: "Group", name, users: object.strings("users") ?? [], source: reading.source } }];
};
