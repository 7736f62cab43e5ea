/** What a change does to a check. A violation that was there before counts again if it now reaches further. */
import { getOrCreate, identityIn, keyOf, type Match, memoize, type Request, ruleKey, verdictOf } from "@rolegraph/rbac";
import type { Edge } from "../escalations/vertex.ts";
import type { StepOutline } from "../risks/held-capability.ts";
import { idOf } from "../risks/risk-rule.ts";
import { type CheckEvaluation, type RawViolation, refusalsOf } from "./violations.ts";

function grantKeys(matches: readonly Match[]): Set<string> {
  return new Set(
    matches.flatMap(({ subjectBinding, rules }) =>
      rules.map(({ rule }) => keyOf(subjectBinding.binding) + ruleKey(rule)),
    ),
  );
}

/** Most matches are the very same objects on both sides, which spares building their keys. */
function changedMatches(old: RawViolation, now: RawViolation): readonly Match[] {
  return now.matches.filter(({ subjectBinding, rules }, at) => {
    const earlier = old.matches[at];
    return (
      earlier?.subjectBinding.binding !== subjectBinding.binding ||
      (earlier.rules !== rules && rules.some(({ rule }, index) => rule !== earlier.rules[index]?.rule))
    );
  });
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
  const changed = changedMatches(old, now);
  const had = grantKeys(changed.length > 0 ? old.matches : []);
  const matches = changed.flatMap(({ subjectBinding, rules }) => {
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

const kindOfStep = memoize(
  ({ riskRule, offer }: StepOutline): string => `${riskRule.name} ${offer?.installation.description.name ?? ""}`,
);

/** A first step is known by what it is and where it is taken, not by the binding that allows it. */
function stepsBeyond(now: readonly Edge[] = [], old: readonly Edge[] = []): Edge[] {
  const kindOf = ({ capability }: Edge): string | undefined => capability && kindOfStep(capability.outline);
  const had = new Map<string | undefined, Set<string | undefined>>();
  for (const edge of old) getOrCreate(had, kindOf(edge), () => new Set()).add(edge.capability?.scope.namespace);
  return now.filter((edge) => !had.get(kindOf(edge))?.has(edge.capability?.scope.namespace));
}

/** The violations of `after` that `before` lacks, or has only in a narrower form. */
export function violationsBeyond(after: CheckEvaluation, before: CheckEvaluation): RawViolation[] {
  const earlier = new Map(before.violations.map((each) => [idOf(each.subject), each]));
  return after.violations.flatMap((now): RawViolation | [] => {
    const old = earlier.get(idOf(now.subject));
    if (!old) return now;
    const widened = newPartOf(before, after, old, now);
    if (widened) return widened;
    // Whoever has the access cluster-wide gains nothing by another way to it.
    const hadAll = old.matches.some(({ subjectBinding }) => subjectBinding.binding.namespace === undefined);
    const firstSteps = hadAll ? [] : stepsBeyond(now.firstSteps, old.firstSteps);
    return firstSteps.length > 0 ? { ...now, matches: [], firstSteps } : [];
  });
}
