import { objectsToYaml } from "@rolegraph/manifests";
import { formatRef, isRole, refOf, roleRefOf, UserError } from "@rolegraph/rbac";
import { oneOf, optional, required } from "../params/common.ts";
import { findRole } from "../params/lookup.ts";
import { question } from "../question.ts";

export const object = question({
  summary: "One role or binding as YAML, written afresh from the fields that Rolegraph keeps.",
  params: {
    kind: oneOf(["Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding"]),
    name: required,
    namespace: optional,
  },
  cost: "quick",
  dependsOn: { lists: [] },
  answer: (t) =>
    t.object({
      ...{ ...t.ref.shape, yaml: t.text, source: t.source, derivedFrom: t.maybeText, builtIn: t.boolean },
      ...{ role: t.optional(t.roleRef), subjects: t.optional(t.list(t.subject)) },
    }),
  handler({ policy }, { kind, name, namespace: given }) {
    const namespace = kind.startsWith("Cluster") ? undefined : (given ?? "default");
    const found = kind.endsWith("Role")
      ? findRole(policy, { role: name, namespace })
      : policy.binding({ name, namespace });
    if (!found)
      throw new UserError(
        `There is no ${formatRef({ kind, name, namespace })}.`,
        "The object may have been deleted or renamed.",
        404,
      );
    const { source, derivedFrom, builtIn = false } = found;
    const links = isRole(found) ? {} : { role: roleRefOf(found), subjects: found.subjects };
    return { ...refOf(found), yaml: objectsToYaml([found]), source, derivedFrom, builtIn, ...links };
  },
});
