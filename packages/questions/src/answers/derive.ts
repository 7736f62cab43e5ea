import { deriveRole } from "@rolegraph/audit";
import { objectsToYaml } from "@rolegraph/manifests";
import { UserError } from "@rolegraph/rbac";
import { findRole } from "../lookup.ts";
import { optional, repeated, roleParams } from "../params/common.ts";
import { question, ROLE_LISTS } from "../question.ts";

export const derive = question({
  summary:
    "A ClusterRole with a role's rules but those for the resources in `without`. `items` are what still leads to them.",
  params: { ...roleParams, without: repeated, name: optional },
  meanings: { without: "The resources to leave out, as kubectl takes them.", name: "The name of the new ClusterRole." },
  cost: "quick",
  dependsOn: {
    lists: [...ROLE_LISTS, "discovery"],
    isAffectedBy: (gap, { params }) =>
      gap.type === "discovery" || (params.namespace === undefined && gap.resource === "clusterroles"),
  },
  answer: (t) =>
    t.object({
      name: t.text,
      rules: t.rules,
      yaml: t.text,
      notes: t.texts,
      items: t.list(t.object({ rule: t.text, resources: t.texts, message: t.text })),
    }),
  handler({ policy }, params) {
    if (!params.without?.length)
      throw new UserError("No resource is named.", "Say what to leave out, such as secrets.");
    const { role, loopholes, notes } = deriveRole(policy, findRole(policy, params), params.without, params.name);
    if (/[/%]|^\.\.?$/.test(role.name))
      throw new UserError(`No role can be called "${role.name}".`, "Choose a name without / and %.");
    return { name: role.name, rules: role.rules, yaml: objectsToYaml([role]), notes, items: loopholes };
  },
});
