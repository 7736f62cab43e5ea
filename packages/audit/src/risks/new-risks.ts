import {
  compareSeverities,
  groupBy,
  joinersOf,
  keyOf,
  memoize,
  type Policy,
  type PolicyRule,
  type Subject,
  uncovered,
  unique,
} from "@rolegraph/rbac";
import { impactOfPath, impactOfRisk, isWorse } from "../baseline.ts";
import { isBroad } from "../default-policy.ts";
import { allPaths, fingerprintOfPath, type Path, withoutDefaultPaths } from "../escalations/paths.ts";
import { fingerprintOf, type SubjectRisk } from "./binding-rule.ts";
import { type Results, resultsOf, resultsOfJoiner, risksOfDefaultRoles, risksOfNewWorkloads } from "./new-holders.ts";
import { ADMIN } from "./risk-rule.ts";
import { allSubjectRisks, isDefaultRisk } from "./subject-risks.ts";

/** The results of `own` that `isKnown` does not find among the same subject's in `other`. */
function unmatched<Item extends { readonly subject: Subject }>(
  own: readonly Item[],
  other: readonly Item[],
  isKnown: (item: Item, theirs: readonly Item[], index: number) => boolean,
): Item[] {
  const theirs = new Map(
    [...groupBy(other, ({ subject }) => subject)].map(([subject, items]) => [keyOf(subject), items]),
  );
  return [...groupBy(own, ({ subject }) => subject)].flatMap(([subject, items]) => {
    const known = theirs.get(keyOf(subject)) ?? [];
    return items.filter((item, index) => !isKnown(item, known, index));
  });
}

const byScope = memoize((risks: readonly SubjectRisk[]) => groupBy(risks, ({ namespace }) => namespace));

/** All that is open to a broad group is a risk, so such a risk is as wide as the role's rules. */
function isBroadAccess({ capability, subjectBinding }: SubjectRisk): boolean {
  return !capability && isBroad(subjectBinding.subject) && subjectBinding.role !== undefined;
}

/** A cluster-wide risk covers the same risk in each namespace, and cluster-admin covers every capability. */
function isCovered(risk: SubjectRisk, theirs: readonly SubjectRisk[], index: number, orWorse: boolean): boolean {
  const { rule, namespace } = risk;
  if (isBroadAccess(risk)) {
    const scopes = byScope(theirs);
    const same = unique([undefined, namespace])
      .flatMap((each) => scopes.get(each) ?? [])
      .filter((each) => each.rule === rule);
    const rulesOf = ({ cause }: SubjectRisk): PolicyRule[] => cause.rules.map((each) => each.rule);
    return (
      same.some(({ severity }) => !orWorse || compareSeverities(severity, risk.severity) <= 0) &&
      uncovered(rulesOf(risk), same.flatMap(rulesOf)).length === 0
    );
  }
  const isSame = (each: SubjectRisk | undefined): boolean =>
    each?.rule === rule && !(orWorse && isWorse(impactOfRisk(risk), impactOfRisk(each)));
  if (theirs[index]?.namespace === namespace && isSame(theirs[index])) return true;
  const scopes = byScope(theirs);
  const covers = (each: SubjectRisk): boolean =>
    isSame(each) || (each.rule.coversAll === true && risk.capability !== undefined);
  return Boolean(scopes.get(namespace)?.some(isSame) || scopes.get(undefined)?.some(covers));
}

function isPathCovered(path: Path, theirs: readonly Path[], orWorse: boolean): boolean {
  return theirs.some((each) =>
    each.target === path.target ? !(orWorse && isWorse(impactOfPath(path), impactOfPath(each))) : each.target === ADMIN,
  );
}

/** `known`, and the first of `more` for each key that is not among them. */
function withOthers<Item>(known: Item[], more: readonly Item[], keyFor: (item: Item) => string): Item[] {
  const taken = new Set(more.length > 0 ? known.map(keyFor) : []);
  return [...known, ...[...groupBy(more, keyFor)].flatMap(([key, same]) => (taken.has(key) ? [] : same.slice(0, 1)))];
}

/** The risks and escalation paths that `policy` has and `other` does not or, with `orWorse`, has only in a milder form. */
export function risksBeyond(policy: Policy, other: Policy, orWorse = false): Results {
  const risks = unmatched(allSubjectRisks(policy), allSubjectRisks(other), (...args) =>
    isCovered(...args, orWorse),
  ).filter((each) => !isDefaultRisk(policy, each));
  const paths = unmatched(withoutDefaultPaths(allPaths(policy)), allPaths(other), (path, theirs) =>
    isPathCovered(path, theirs, orWorse),
  );
  const beyond = (now: readonly SubjectRisk[], then: readonly SubjectRisk[]): SubjectRisk[] =>
    now.filter((risk, index) => !isCovered(risk, then, index, orWorse));
  const joined = Array.from(joinersOf(policy, other).values(), (joiner): Results => {
    const [now, then] = [resultsOfJoiner(policy, joiner), resultsOf(other, joiner.had)];
    return {
      risks: beyond(now.risks, then.risks),
      paths: now.paths.filter((path) => !isPathCovered(path, then.paths, orWorse)),
    };
  });
  const ofRoles = orWorse ? risksOfDefaultRoles(policy, other).flatMap(({ now, then }) => beyond(now, then)) : [];
  // Where a holder is known, that holder's risk tells the same.
  const all = withOthers(risks, ofRoles, ({ rule }) => rule.name);
  const more = [...joined.flatMap((each) => each.risks), ...(orWorse ? risksOfNewWorkloads(policy, other) : [])];
  return {
    risks: withOthers(all, more, fingerprintOf),
    paths: withOthers(
      paths,
      joined.flatMap((each) => each.paths),
      fingerprintOfPath,
    ),
  };
}
