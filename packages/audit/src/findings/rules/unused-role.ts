import { gapOver } from "@rolegraph/rbac";
import { bindingOf, documents, READ_PODS, roleWith } from "../examples.ts";
import { ownRoles, type LintRule } from "../rule.ts";

export const unusedRole: LintRule = {
  name: "unused-role",
  finds: "A role that no binding names and that feeds no aggregate. It is always a note.",
  bad: roleWith(READ_PODS),
  good: documents(roleWith(READ_PODS), bindingOf("kind: ClusterRole, name: reader", "kind: User, name: ann")),
  *check(policy) {
    for (const object of ownRoles(policy)) {
      if (policy.bindingsTo(object).length > 0 || policy.graph.fedBy(object).length > 0) continue;
      if (
        gapOver(policy, "rolebindings", object.namespace) ??
        (object.kind === "ClusterRole" && (gapOver(policy, "clusterrolebindings") ?? gapOver(policy, "clusterroles")))
      )
        continue;
      yield {
        object,
        severity: "note",
        message: "No binding here names this role and it feeds no aggregate, so it gives nobody anything.",
      };
    }
  },
};
