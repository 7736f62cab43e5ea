import { memoize, type EffectiveRule, type Match } from "@rolegraph/rbac";
import { toTarget, type RiskRule } from "../risk-rule.ts";

const starred = memoize((rules: readonly EffectiveRule[]) =>
  rules.filter(
    ({ rule: { verbs, apiGroups = [], resources } }) =>
      resources && [verbs, apiGroups, resources].some((words) => words.includes("*")),
  ),
);
const TO = [toTarget("future-access")];

export const wildcard: RiskRule = {
  name: "wildcard",
  title: "Holds a wildcard",
  why: "A * as verb, group or resource also covers whatever is installed later.",
  cis: "5.1.3",
  severity: "warning",
  narrower: "List the verbs, groups and resources.",
  permissions: [],
  steps({ policy, subjectBindings }) {
    const matches: Match[] = [];
    for (const holding of subjectBindings) {
      const rules = holding.role && starred(policy.rulesOf(holding.role));
      if (rules?.length) matches.push({ holding, rules });
    }
    return matches.length > 0
      ? [{ action: "use resources and verbs that are added later", needs: [{ names: undefined, matches }], to: TO }]
      : [];
  },
};
