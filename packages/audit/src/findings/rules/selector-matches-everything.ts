import { formatSelector, requirementsOf } from "@rolegraph/rbac";
import { aggregate, documents, feeder } from "../examples.ts";
import { ownRoles, type LintRule } from "../rule.ts";

export const selectorMatchesEverything: LintRule = {
  name: "selector-matches-everything",
  finds:
    "An empty selector, often a label that is indented level with `matchLabels`, or any selector that takes in `cluster-admin`.",
  bad: aggregate("name: tenant", [""]),
  good: documents(aggregate("name: tenant", ['to-tenant: "true"']), feeder("reads", 'to-tenant: "true"')),
  ignoresBindings: true,
  *check(policy) {
    const admin = policy.role("cluster-admin");
    for (const object of ownRoles(policy)) {
      for (const [index, selector] of (object.selectors ?? []).entries()) {
        const effect = "Whoever is bound to this role gets the rules of cluster-admin.";
        if (requirementsOf(selector).length === 0) {
          const message = `Selector ${index + 1} is empty, so it takes every ClusterRole. ${effect} Check that its labels are indented under matchLabels.`;
          yield { object, severity: "error", message };
        } else if (admin && policy.graph.matchesOf(object)[index]?.includes(admin)) {
          yield {
            object,
            severity: "error",
            message: `The selector {${formatSelector(selector)}} matches cluster-admin. ${effect}`,
          };
        }
      }
    }
  },
};
