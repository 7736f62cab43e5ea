import {
  certainViolations,
  CheckEvaluator,
  doubtsOf,
  resolveCheck,
  runChecks,
  summaryOfCheck,
  tracked,
  violationsBeyond,
} from "@rolegraph/audit";
import type { ManifestFile } from "@rolegraph/manifests";
import { type Gap, keyOf } from "@rolegraph/rbac";
import { changedGapsOf, type Comparison, inputGaps } from "@rolegraph/sources";
import { CHECKS_DEPEND_ON, checkSchemas, violationsPage } from "../check-results.ts";
import { remembering } from "../page.ts";
import { policyFilesOf, policyParams, violationRefinements } from "../params/checks.ts";
import { question, requireComparison } from "../question.ts";

export const checkChangesOf = remembering((comparison: Comparison, files: readonly ManifestFile[]) => {
  const { after: state } = comparison;
  const evaluator = new CheckEvaluator(comparison.before.policy);
  const { checks, problems } = runChecks(state.policy, files);
  const lists = Array.from(tracked("Deciding the checks before the change", checks), (each) => {
    const { evaluation } = each;
    const before = evaluation && evaluator.decide(evaluation.check);
    const violations =
      before && certainViolations(evaluation, changedGapsOf(comparison).touched).length > 0
        ? violationsBeyond(evaluation, before)
        : [];
    const still = new Set(evaluation?.violations.map(({ subject }) => keyOf(subject)));
    const ended = before?.violations.filter(({ subject }) => !still.has(keyOf(subject))).length ?? 0;
    return {
      evaluation,
      violations,
      before,
      summary: { ...summaryOfCheck(state.policy, each, inputGaps(state)), added: violations.length, ended },
    };
  });
  // By adding a misspelt name, or removing the one that was meant, a change would make a typo look right.
  const told = new Set(checks.flatMap(({ typos }) => typos.map(({ message }) => message)));
  const hidden = checks
    .flatMap(({ written }) => resolveCheck(comparison.before.policy, written).typos)
    .flatMap((typo) => (told.has(typo.message) ? [] : { ...typo, message: `Before the change: ${typo.message}` }));
  return { lists, problems: [...problems, ...hidden] };
});

export const diffChecks = question({
  summary:
    "As `check`, for what the proposed change does. `items` are the violations that it adds or widens, which each check counts as `added`.",
  params: {},
  refinements: { ...policyParams, ...violationRefinements },
  cost: "slow",
  dependsOn: { ...CHECKS_DEPEND_ON, isAboutChange: true },
  answer(t) {
    const { violation, summary } = checkSchemas(t);
    return t.object({
      ...t.page(violation),
      checks: t.list(t.object({ ...summary, added: t.number, ended: t.number })),
      problems: t.problems,
    });
  },
  handler(_, params, comparison) {
    const { lists, problems } = checkChangesOf(requireComparison(comparison), policyFilesOf(params));
    const unread = lists
      .flatMap(({ evaluation, before }) => (evaluation ? doubtsOf(evaluation, before) : []))
      // A reviewer can read what the change holds, so each of these is a gap of the input.
      .map((gap): Gap => ({ ...gap, resource: "input", change: "new" }));
    return { ...violationsPage(lists, params), checks: lists.map(({ summary }) => summary), problems, unread };
  },
});
