import { allowsSomeName, type Policy, type PolicyRule } from "@rolegraph/rbac";
import { operatorPermissionsIn } from "../operators/offers.ts";
import { CAPABILITY_RULES } from "./capability-rules.ts";

/** Whether the rule allows nothing that a risk rule asks about. */
export function isRiskNeutral(policy: Policy, rule: PolicyRule): boolean {
  return (
    !rule.nonResourceURLs &&
    !rule.verbs.some((verb) => verb.startsWith("impersonate")) &&
    ![rule.apiGroups, rule.resources, rule.verbs].flat().includes("*") &&
    !operatorPermissionsIn(policy).some((request) => allowsSomeName(rule, request)) &&
    !CAPABILITY_RULES.some(({ permissions }) => permissions.some((request) => allowsSomeName(rule, request)))
  );
}
