import { type RiskRule, toTarget } from "../risk-rule.ts";

const TO = [toTarget("future-access")];

export const wildcard: RiskRule = {
  name: "wildcard",
  title: "Holds a wildcard",
  why: "A * as verb, group or resource also covers whatever is installed later.",
  cis: "5.1.3",
  severity: "warning",
  narrower: "List the verbs, groups and resources.",
  permissions: [],
  isPotential: true,
  steps(scope) {
    const matches = scope.wildcards();
    return matches.length > 0
      ? [{ action: "use resources and verbs that are added later", needs: [{ names: undefined, matches }], to: TO }]
      : [];
  },
};
