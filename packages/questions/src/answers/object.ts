import { objectsToYaml } from "@rolegraph/manifests";
import { isRole, keyOf, refOf, roleRefOf, type ObjectRef } from "@rolegraph/rbac";
import { findRole, notFound } from "../lookup.ts";
import { oneOf, optional, required } from "../params/common.ts";
import { question } from "../question.ts";

function placed({ kind, name, namespace = "default" }: ObjectRef): ObjectRef {
  return { kind, name, namespace: kind.startsWith("Cluster") ? undefined : namespace };
}

export const object = question({
  summary: "One role or binding as YAML, written afresh from the fields that Rolegraph keeps.",
  params: {
    kind: oneOf(["Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding"]),
    name: required,
    namespace: optional,
  },
  meanings: {
    kind: "The kind of the object.",
    name: "The name of the object.",
    namespace: "For a Role or RoleBinding: its namespace.",
  },
  cost: "quick",
  dependsOn: { lists: [], focus: (_, params) => ({ keys: [keyOf(placed(params))] }) },
  answer: (t) =>
    t.object({
      ...{ ...t.ref.shape, yaml: t.text, source: t.source, derivedFrom: t.maybeText, builtIn: t.boolean },
      ...{ role: t.optional(t.roleRef), subjects: t.optional(t.list(t.subject)) },
    }),
  handler({ policy }, params) {
    const { kind, name, namespace } = placed(params);
    const found = kind.endsWith("Role")
      ? findRole(policy, { role: name, namespace })
      : policy.binding({ name, namespace });
    if (!found) throw notFound(policy, { kind, name, namespace }, "The object may have been deleted or renamed.");
    const { source, derivedFrom, builtIn = false } = found;
    const links = isRole(found) ? {} : { role: roleRefOf(found), subjects: found.subjects };
    return { ...refOf(found), yaml: objectsToYaml([found]), source, derivedFrom, builtIn, ...links };
  },
});
