/** What the answers about a policy file have in common. */
import {
  CHECK_VERDICTS,
  type CheckEvaluation,
  describeViolation,
  gapBearsOnCheck,
  type RawViolation,
  runChecks,
  type Violation,
} from "@rolegraph/audit";
import type { Gap } from "@rolegraph/rbac";
import type * as z from "zod/mini";
import { type Page, pageOf } from "./page.ts";
import { policyFilesOf, type PolicyParams } from "./params/checks.ts";
import { AUDIT_LISTS, type Call } from "./question.ts";
import type { Schemas } from "./schemas.ts";

export const CHECKS_DEPEND_ON = {
  lists: AUDIT_LISTS,
  isAffectedBy: (gap: Gap, { policy, params }: Call<PolicyParams>): boolean =>
    runChecks(policy, policyFilesOf(params)).checks.some(({ written: { spec } }) => spec && gapBearsOnCheck(gap, spec)),
};

// oxlint-disable-next-line typescript/explicit-module-boundary-types -- the schema is the type's declaration
export function checkSchemas(t: Schemas) {
  const attributes = {
    resourceAttributes: t.optional(t.request.def.options[1]),
    nonResourceAttributes: t.optional(t.request.def.options[0]),
  };
  const cut = t.list(
    t.object({
      object: t.ref,
      subject: t.optional(t.subject),
      index: t.optional(t.number),
      source: t.source,
      message: t.text,
    }),
  );
  const violation: z.ZodMiniType<Violation> = t.object({
    check: t.text,
    subject: t.subject,
    message: t.text,
    request: t.object({ user: t.maybeText, groups: t.texts, ...attributes }),
    grants: t.grants,
    namespaces: t.maybeTexts,
    steps: t.optional(t.list(t.step)),
    goal: t.optional(t.request),
    cut,
    nearMisses: t.optional(t.hints),
  });
  const summary = {
    name: t.text,
    description: t.maybeText,
    sentence: t.maybeText,
    source: t.source,
    verdict: t.oneOf(CHECK_VERDICTS),
    violations: t.number,
  };
  return { violation, summary };
}

/** The violations of all checks in order, with at most `each` of any one. */
export function violationsPage(
  lists: readonly { evaluation: CheckEvaluation | undefined; violations: readonly RawViolation[] }[],
  params: { check?: string; each?: number; offset?: number; limit?: number },
): Page<Violation> {
  const all = lists.flatMap(({ evaluation, violations }) =>
    evaluation && evaluation.check.name === (params.check ?? evaluation.check.name)
      ? violations.slice(0, params.each).map((violation) => ({ evaluation, violation }))
      : [],
  );
  return pageOf(all, params, ({ evaluation, violation }) => describeViolation(evaluation, violation));
}
