/** What a change does to a check. A violation that was there before counts again if it now reaches further. */
import { identityIn, keyOf, type Request, ruleKey, verdictOf } from "@rolegraph/rbac";
import type { Edge } from "../escalations/vertex.ts";
import { idOf } from "../risks/risk-rule.ts";
import { type CheckEvaluation, type RawViolation, refusalsOf } from "./violations.ts";

function grantKeys({ matches }: RawViolation): Set<string> {
  return new Set(
    matches.flatMap(({ subjectBinding, rules }) =>
      rules.map(({ rule }) => keyOf(subjectBinding.binding) + ruleKey(rule)),
    ),
  );
}

/** The violation as far as it is new: with the grants that allow a request which was refused before, and one such request. */
function newPartOf(
  before: CheckEvaluation,
  after: CheckEvaluation,
  old: RawViolation,
  now: RawViolation,
): RawViolation | undefined {
  const identity = identityIn(before.policy, now.subject);
  const firstThatWas = (allowed: boolean, requests: Iterable<Request>): Request | undefined => {
    for (const request of requests)
      if ((verdictOf(before.policy, identity, request) === "yes") === allowed) return request;
    return undefined;
  };
  let request = now.check.kind === "must" ? firstThatWas(true, refusalsOf(after, now.subject, true)) : undefined;
  const had = grantKeys(old);
  const matches = now.matches.flatMap(({ subjectBinding, rules }) => {
    const fresh = rules.filter(({ rule }) => {
      const gained = had.has(keyOf(subjectBinding.binding) + ruleKey(rule))
        ? undefined
        : firstThatWas(false, after.set.allowedBy(rule, subjectBinding.binding.namespace));
      request ??= gained;
      return gained;
    });
    return fresh.length > 0 ? { subjectBinding, rules: fresh } : [];
  });
  return request && { check: now.check, subject: now.subject, matches, request };
}

/** Names a first step by what it is and where it is taken, not by the binding that allows it. */
function keyOfStep({ capability }: Edge): string {
  return `${capability?.riskRule.name ?? ""} ${capability?.outline.offer?.installation.description.name ?? ""} ${capability?.scope.namespace ?? ""}`;
}

/** The violations of `after` that `before` lacks, or has only in a narrower form. */
export function violationsBeyond(after: CheckEvaluation, before: CheckEvaluation): RawViolation[] {
  const earlier = new Map(before.violations.map((each) => [idOf(each.subject), each]));
  return after.violations.flatMap((now): RawViolation | [] => {
    const old = earlier.get(idOf(now.subject));
    if (!old) return now;
    const widened = newPartOf(before, after, old, now);
    if (widened) return widened;
    const had = new Set(old.firstSteps?.map(keyOfStep));
    // Whoever has the access cluster-wide gains nothing by another way to it.
    const hadAll = old.matches.some(({ subjectBinding }) => subjectBinding.binding.namespace === undefined);
    const firstSteps = hadAll ? [] : (now.firstSteps?.filter((edge) => !had.has(keyOfStep(edge))) ?? []);
    return firstSteps.length > 0 ? { ...now, matches: [], firstSteps } : [];
  });
}
