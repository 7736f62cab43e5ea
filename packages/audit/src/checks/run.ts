/** Decides all checks of some policy files, and gives each its verdict. */
import { dropsInput, type ManifestFile } from "@rolegraph/manifests";
import {
  compareText,
  type Gap,
  hidingGaps,
  listOfGap,
  memoize,
  type Policy,
  type Problem,
  type SourceLocation,
} from "@rolegraph/rbac";
import { gapsOverOperators } from "../operators/installations.ts";
import { tracked } from "../progress.ts";
import { sentenceOf } from "./describe.ts";
import { doubtsOf } from "./doubts.ts";
import { readPolicyFiles, type WrittenCheck } from "./policy-file.ts";
import { resolveCheck } from "./resolve.ts";
import type { CheckSpec } from "./schema.ts";
import { type CheckEvaluation, CheckEvaluator, type RawViolation } from "./violations.ts";

export interface CheckRun {
  readonly problems: readonly Problem[];
  readonly checks: readonly {
    readonly written: WrittenCheck;
    readonly evaluation?: CheckEvaluation;
    /** The errors that leave the check decided, and keep it from holding. */
    readonly typos: readonly Problem[];
  }[];
}

const lastRuns = new WeakMap<Policy, { key: string; run: CheckRun }>();

/** The last run is remembered, since each page and each check's list asks for it again. */
export function runChecks(policy: Policy, files: readonly ManifestFile[]): CheckRun {
  const [key, last] = [JSON.stringify(files), lastRuns.get(policy)];
  if (last?.key === key) return last.run;
  const [read, evaluator] = [readPolicyFiles(files), new CheckEvaluator(policy)];
  const problems = [...read.problems];
  const checks = Array.from(tracked("Deciding the checks", read.checks), (written) => {
    const { check, problems: own, typos } = resolveCheck(policy, written);
    for (const problem of own) problems.push(problem);
    return { written, typos, evaluation: check && evaluator.decide(check) };
  });
  problems.sort(
    (a, b) => compareText(a.source?.file ?? "", b.source?.file ?? "") || (a.source?.line ?? 0) - (b.source?.line ?? 0),
  );
  lastRuns.set(policy, { key, run: { problems, checks } });
  return { problems, checks };
}

/** Only escalation steps and lists of namespaces rest on more than roles and bindings. */
export function gapBearsOnCheck(gap: Gap, { indirect, existingNamespaces }: CheckSpec): boolean {
  const list = listOfGap(gap);
  return (
    indirect === true ||
    (gap.type !== "operator" &&
      (list === "namespaces" ? existingNamespaces === true : list !== "workloads" && list !== "serviceaccounts"))
  );
}

/** `unknown`: no violation was found, and something unread could hold one. `invalid`: the check has an error. */
export const CHECK_VERDICTS = ["violated", "invalid", "unknown", "holds"] as const;

export interface CheckSummary {
  readonly name: string;
  readonly description?: string;
  readonly sentence?: string;
  readonly source?: SourceLocation;
  readonly verdict: (typeof CHECK_VERDICTS)[number];
  readonly violations: number;
}

/** With part of the input unread, a refusal may be for want of that part, so it violates nothing for certain. */
export function certainViolations(
  evaluation: CheckEvaluation | undefined,
  inputGaps: readonly Gap[],
): readonly RawViolation[] {
  return !evaluation || (evaluation.check.kind === "must" && inputGaps.length > 0) ? [] : evaluation.violations;
}

/** The gaps that keep a check without violations from being proved, beyond those of the input. */
export const gapsOfCheck = memoize((evaluation: CheckEvaluation): readonly Gap[] =>
  evaluation.violations.length > 0 ? [] : doubtsOf(evaluation),
);

export function summaryOfCheck(
  policy: Policy,
  { written: { name, spec, sourceAt }, evaluation, typos }: CheckRun["checks"][number],
  inputGaps: readonly Gap[],
): CheckSummary {
  const violations = certainViolations(evaluation, inputGaps).length;
  const { gaps, problems } = policy.snapshot;
  // An invalid object may well violate the check once it is mended.
  const isUnread =
    inputGaps.length > 0 ||
    (evaluation && gapsOfCheck(evaluation).length > 0) ||
    problems.some(dropsInput) ||
    [...hidingGaps(gaps), ...(spec?.indirect ? gapsOverOperators(policy) : [])].some(
      (gap) => spec && gapBearsOnCheck(gap, spec),
    );
  const verdict =
    violations > 0 ? "violated" : !evaluation || typos.length > 0 ? "invalid" : isUnread ? "unknown" : "holds";
  return {
    name,
    description: spec?.description,
    sentence: evaluation && sentenceOf(evaluation.check),
    source: sourceAt(),
    verdict,
    violations,
  };
}
