import { gapOverRoleOf } from "@rolegraph/rbac";
import type { BindingRule } from "../binding-rule.ts";
import { mayExist } from "../reachable-accounts.ts";

export const claimableName: BindingRule = {
  name: "claimable-name",
  title: "Bound to a name that anyone may take",
  why: "The account or role does not exist. Whoever creates one of that name decides who has the access, or what it is. In manifests a missing role is a note, since it may be defined elsewhere.",
  severity: "warning",
  severityOf(policy, { subject, role, binding }, worst) {
    if (!role)
      return (binding.authorizer ?? gapOverRoleOf(policy, binding))
        ? undefined
        : policy.snapshot.fromCluster
          ? "warning"
          : "note";
    return subject.kind === "ServiceAccount" && !mayExist(policy, subject) ? (worst() ?? "note") : undefined;
  },
};
