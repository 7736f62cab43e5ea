import { certainViolations, gapsOfCheck, runChecks, summaryOfCheck } from "@rolegraph/audit";
import { inputGaps } from "@rolegraph/sources";
import { CHECKS_DEPEND_ON, checkSchemas, violationsPage } from "../check-results.ts";
import { policyFilesOf, policyParams, violationRefinements } from "../params/checks.ts";
import { question } from "../question.ts";
import { GATE_VERDICTS, worstVerdict } from "../verdict.ts";

const VERDICT_OF_CHECK = { violated: "fail", invalid: "unknown", unknown: "unknown", holds: "pass" } as const;

export const check = question({
  summary:
    "Decides the checks of a `policy` file over all requests. `items` are the violations: those of one `check`, or at most `each` of every one.",
  params: {},
  // As refinements, they let an editor keep the last verdicts in view while the next are worked out.
  refinements: { ...policyParams, ...violationRefinements },
  cost: "slow",
  dependsOn: CHECKS_DEPEND_ON,
  answer(t) {
    const { violation, summary } = checkSchemas(t);
    return t.object({
      ...t.page(violation),
      checks: t.list(t.object(summary)),
      problems: t.problems,
      verdict: t.oneOf(GATE_VERDICTS),
    });
  },
  handler(state, params) {
    const { checks, problems } = runChecks(state.policy, policyFilesOf(params));
    const lists = checks.map(({ evaluation }) => ({
      evaluation,
      violations: certainViolations(evaluation, inputGaps(state)),
    }));
    const summaries = checks.map((each) => summaryOfCheck(state.policy, each, inputGaps(state)));
    const verdict = worstVerdict([
      ...summaries.map((each) => VERDICT_OF_CHECK[each.verdict]),
      problems.some(({ severity }) => severity === "error") ? "unknown" : "pass",
    ]);
    const unread = checks.flatMap(({ evaluation }) => (evaluation ? gapsOfCheck(evaluation) : []));
    return { verdict, ...violationsPage(lists, params), checks: summaries, problems, unread };
  },
});
