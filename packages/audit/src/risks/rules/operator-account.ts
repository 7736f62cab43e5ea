import type { OpenOffer } from "../../operators/offers.ts";
import { flagOf } from "../../operators/preconditions.ts";
import { operatorSteps } from "../../operators/steps.ts";
import { ANY_RULES } from "../reachable-accounts.ts";
import type { EscalationStep, RiskRule } from "../risk-rule.ts";
import type { ScopedPermissions } from "../scoped-permissions.ts";

function outcomeOf(
  scope: ScopedPermissions,
  { installation, step, accounts }: OpenOffer,
): Pick<EscalationStep, "to" | "needsNoAccount"> {
  const subjects =
    accounts ?? (step.roleFlag === undefined && installation.account ? [installation.account] : undefined);
  if (subjects) return { to: subjects.map((subject) => ({ type: "subject", subject })), needsNoAccount: true };
  const name =
    step.roleFlag === undefined ? installation.description.usually?.clusterRole : flagOf(installation, step.roleFlag);
  // A role that cannot be seen may allow anything.
  return {
    to:
      name === undefined
        ? []
        : [{ type: "role", role: (name ? scope.clusterRole(name) : undefined) ?? ANY_RULES, namespace: undefined }],
  };
}

export const operatorAccount: RiskRule = {
  name: "operator-account",
  title: "Can use an operator's access",
  why: "An operator acts with its own access on what others write, so whoever writes its resources has that access too, beyond their namespace.",
  severity: "error",
  leavesNamespace: true,
  permissions: [],
  steps: (scope) =>
    operatorSteps(scope, ["own-account", "cluster-role", "object-account"], (offer) => outcomeOf(scope, offer), false),
};
