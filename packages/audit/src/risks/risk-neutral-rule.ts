import { allowsSomeName, type PolicyRule } from "@rolegraph/rbac";
import { CAPABILITY_RULES } from "./capability-rules.ts";

/** Whether the rule allows nothing that a risk rule asks about. */
export function isRiskNeutral(rule: PolicyRule): boolean {
  return (
    !rule.nonResourceURLs &&
    !rule.verbs.some((verb) => verb.startsWith("impersonate")) &&
    ![rule.apiGroups, rule.resources, rule.verbs].flat().includes("*") &&
    !CAPABILITY_RULES.some(({ permissions }) => permissions.some((request) => allowsSomeName(rule, request)))
  );
}
