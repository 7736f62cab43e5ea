import { aggregate } from "../examples.ts";
import { fixOf, ownRoles, type LintRule } from "../rule.ts";

export const aggregatedRulesEmptyList: LintRule = {
  name: "aggregated-rules-empty-list",
  finds:
    "`rules: []` on an aggregated role. Each apply empties the role until the controller fills it again, and GitOps tools report drift.",
  bad: aggregate("name: support", ['to-support: "true"'], "rules: []\n"),
  good: aggregate("name: support", ['to-support: "true"']),
  check: (policy) =>
    ownRoles(policy)
      .filter(({ selectors, emptyRulesList }) => selectors && emptyRulesList)
      .map((object) => ({
        object,
        severity: "note",
        message:
          "rules: [] claims a field that the controller fills. Each apply empties the role for a moment, and GitOps tools see drift.",
        fix: fixOf(object, "Remove rules: []", { op: "remove", path: ["rules"] }),
      })),
};
