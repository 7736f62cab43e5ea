import type { Fix } from "@rolegraph/manifests";
import type { Problem } from "@rolegraph/rbac";
import { roleWith } from "../examples.ts";
import { reportsOf } from "../from-problems.ts";
import type { LintRule } from "../rule.ts";

function repair({ field, severity }: Problem): Pick<Fix, "title" | "edits"> | undefined {
  if (!field) return undefined;
  const { path, meant } = field;
  if (meant) return { title: `Rename the field to ${meant}`, edits: [{ op: "rename", path, key: meant }] };
  if (severity === "note") return { title: "Remove the empty field", edits: [{ op: "remove", path }] };
  const inSelector = path.at(-3) === "clusterRoleSelectors";
  return inSelector
    ? { title: "Indent the label under matchLabels", edits: [{ op: "indent", path, under: "matchLabels" }] }
    : undefined;
}

export const unknownField: LintRule = {
  name: "unknown-field",
  finds:
    "A field that `kubectl apply` refuses and `kubectl auth reconcile` silently drops. Dropping `resourceName` gives every object.",
  bad: roleWith('apiGroups: [""], resources: [secrets], resourceName: [tls], verbs: [get]'),
  good: roleWith('apiGroups: [""], resources: [secrets], resourceNames: [tls], verbs: [get]'),
  check: (policy) => reportsOf(policy, ["unknown-field"], repair),
};
