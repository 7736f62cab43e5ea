import { feeder } from "../examples.ts";
import { reportsOf } from "../from-problems.ts";
import type { LintRule } from "../rule.ts";

/** Text that kubectl would not take either. */
const UNREADABLE = ["syntax", "limit", "helm-template", "kubectl-output", "missing-separator", "tabs", "curly-quotes"];

export const invalidObject: LintRule = {
  name: "invalid-object",
  finds:
    "An object that the API server would refuse, or text that kubectl could not read. A refused object is left out of every answer.",
  bad: feeder("reads", "team: true"),
  good: feeder("reads", 'team: "true"'),
  check: (policy) =>
    reportsOf(policy, ["invalid-object", ...UNREADABLE], ({ field }) =>
      field?.unquoted ? { title: "Put the value in quotes", edits: [{ op: "quote", path: field.path }] } : undefined,
    ),
};
