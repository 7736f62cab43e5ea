/** What the questions about a policy file have in common. */
import {
  type CheckSpec,
  describeViolation,
  CheckEvaluator,
  type CheckEvaluation,
  type RawViolation,
  readPolicyFiles,
  resolveCheck,
  sentenceOf,
  tracked,
  type Violation,
  type WrittenCheck,
} from "@rolegraph/audit";
import { dropsInput } from "@rolegraph/manifests";
import { compareText, type Gap, hidingGaps, listOfGap, type Policy, type Problem } from "@rolegraph/rbac";
import { inputGaps, type State } from "@rolegraph/sources";
import * as z from "zod/mini";
import { AUDIT_LISTS, type Call } from "../question.ts";
import type { Schemas } from "../schemas.ts";
import { optional, type Page, pageOf, paging, repeated } from "./common.ts";

/** `policy` has the text of each file, and `file` their names, for places. */
export const policyParams = {
  policy: z.union([z.string(), z.readonly(z.array(z.string()).check(z.minLength(1)))]),
  file: repeated,
};

/** Policy files as the parameters of a question. */
export interface PolicyTexts {
  readonly policy: readonly string[];
  readonly file: readonly string[];
}

type PolicyParams = { readonly policy: string | readonly string[]; readonly file?: readonly string[] };

export interface CheckRun {
  readonly problems: readonly Problem[];
  readonly checks: readonly { readonly written: WrittenCheck; readonly evaluation?: CheckEvaluation }[];
}

const lastRuns = new WeakMap<Policy, { key: string; run: CheckRun }>();

/** The last run is remembered, since each page and each check's list asks for it again. */
export function runChecks(policy: Policy, params: PolicyParams): CheckRun {
  const files = [params.policy]
    .flat()
    .map((text, index) => ({ name: params.file?.[index] ?? `policy${index || ""}.yaml`, text }));
  const [key, last] = [JSON.stringify(files), lastRuns.get(policy)];
  if (last?.key === key) return last.run;
  const [read, evaluator] = [readPolicyFiles(files), new CheckEvaluator(policy)];
  const problems = [...read.problems];
  const checks = Array.from(tracked("Deciding the checks", read.checks), (written) => {
    const { check, problems: own } = resolveCheck(policy, written);
    for (const problem of own) problems.push(problem);
    return { written, evaluation: check && evaluator.decide(check) };
  });
  problems.sort(
    (a, b) => compareText(a.source?.file ?? "", b.source?.file ?? "") || (a.source?.line ?? 0) - (b.source?.line ?? 0),
  );
  lastRuns.set(policy, { key, run: { problems, checks } });
  return { problems, checks };
}

/** Only escalation steps and lists of namespaces rest on more than roles and bindings. */
function bearsOn(gap: Gap, { indirect, existingNamespaces }: CheckSpec): boolean {
  const list = listOfGap(gap);
  return (
    indirect === true ||
    (list === "namespaces" ? existingNamespaces === true : list !== "workloads" && list !== "serviceaccounts")
  );
}

export const CHECKS_DEPEND_ON = {
  lists: AUDIT_LISTS,
  isAffectedBy: (gap: Gap, { policy, params }: Call<PolicyParams>): boolean =>
    runChecks(policy, params).checks.some(({ written: { spec } }) => spec && bearsOn(gap, spec)),
};

/** `unknown`: no violation was found, and something unread could hold one. `invalid`: the check has an error. */
const VERDICTS = ["violated", "invalid", "unknown", "holds"] as const;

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
    verdict: t.oneOf(VERDICTS),
    violations: t.number,
  };
  return { violation, summary };
}

export type CheckSummary = z.output<z.ZodMiniObject<ReturnType<typeof checkSchemas>["summary"]>>;

/** With part of the input unread, a refusal may be for want of that part, so it violates nothing for certain. */
export function certainViolations(state: State, evaluation: CheckEvaluation | undefined): readonly RawViolation[] {
  return !evaluation || (evaluation.check.kind === "must" && inputGaps(state).length > 0) ? [] : evaluation.violations;
}

export function summaryOfCheck(
  state: State,
  { written: { name, spec, sourceAt }, evaluation }: CheckRun["checks"][number],
): CheckSummary {
  const violations = certainViolations(state, evaluation).length;
  const { gaps, problems } = state.policy.snapshot;
  // An invalid object may well violate the check once it is mended.
  const isUnread =
    inputGaps(state).length > 0 ||
    problems.some(dropsInput) ||
    hidingGaps(gaps).some((gap) => spec && bearsOn(gap, spec));
  const verdict = !evaluation ? "invalid" : violations > 0 ? "violated" : isUnread ? "unknown" : "holds";
  return {
    name,
    description: spec?.description,
    sentence: evaluation && sentenceOf(evaluation.check),
    source: sourceAt(),
    verdict,
    violations,
  };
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

/** `check` keeps one check's violations, and `each` caps those of every check. */
export const violationRefinements = { check: optional, each: paging.limit, ...paging };
