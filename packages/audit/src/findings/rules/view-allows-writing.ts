import { allowsWriting, describeRule, type PolicyRule, WRITE_VERBS } from "@rolegraph/rbac";
import { feeder } from "../examples.ts";
import { type LintRule, writtenRules } from "../rule.ts";

const TO_VIEW = 'rbac.authorization.k8s.io/aggregate-to-view: "true"';
const widgets = (verbs: string): string => `apiGroups: [example.com], resources: [widgets], verbs: [${verbs}]`;

/** Creating a review asks a question and stores nothing. */
function changesSomething(rule: PolicyRule): boolean {
  return allowsWriting(rule) && rule.resources?.every((name) => name.endsWith("reviews")) === false;
}

export const viewAllowsWriting: LintRule = {
  name: "view-allows-writing",
  finds:
    "A rule with a writing verb in a role that feeds `view`. Everyone who is bound to `view`, which people take for read-only, gets it.",
  bad: feeder("widgets", TO_VIEW, widgets("get, list, delete")),
  good: feeder("widgets", TO_VIEW, widgets("get, list")),
  ignoresBindings: true,
  *check(policy) {
    const view = policy.role("view");
    const feeders = view ? policy.graph.upstreamOf(view) : undefined;
    for (const { object, rule, source } of writtenRules(policy)) {
      if (!feeders?.has(object) || !changesSomething(rule)) continue;
      const verbs = rule.verbs.filter((verb) => verb === "*" || WRITE_VERBS.includes(verb));
      yield {
        object,
        source,
        severity: "warning",
        message: `This role feeds view, so everyone who is bound to view gets ${describeRule({ ...rule, verbs }, 4)}. Move the writing verbs to a role that is labelled aggregate-to-edit.`,
      };
    }
  },
};
