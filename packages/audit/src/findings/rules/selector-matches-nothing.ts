import { formatSelector, gapOver, joinWords } from "@rolegraph/rbac";
import { aggregate, documents, feeder } from "../examples.ts";
import { isUnbuilt } from "../from-problems.ts";
import { ownRoles, type LintRule } from "../rule.ts";

export const selectorMatchesNothing: LintRule = {
  name: "selector-matches-nothing",
  finds: "An aggregated role without any feeder (a warning), or a spare selector beside others that match (a note).",
  bad: aggregate("name: support", ['to-support: "true"']),
  good: documents(aggregate("name: support", ['to-support: "true"']), feeder("reads", 'to-support: "true"')),
  ignoresBindings: true,
  *check(policy) {
    if (gapOver(policy, "clusterroles")) return;
    for (const object of ownRoles(policy)) {
      const matches = policy.graph.matchesOf(object);
      const spare = (object.selectors ?? []).filter((_, index) => matches[index]?.length === 0);
      if (spare.length === 0) continue;
      const lead = `No ClusterRole matches ${joinWords(
        spare.map((selector) => `{${formatSelector(selector)}}`),
        3,
        "or",
      )}`;
      if (spare.length < matches.length)
        yield { object, severity: "note", message: `${lead}. That is fine for an extension point.` };
      else if (object.stored === "exported" && object.rules.length > 0) {
        yield { object, severity: "note", message: `${lead} here. The role's feeders may not have been exported.` };
      } else
        yield {
          object,
          severity: isUnbuilt(policy) ? "note" : "warning",
          message: `${lead}, so nothing feeds this role.`,
        };
    }
  },
};
