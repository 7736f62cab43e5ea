import { groupBy, keyOf, memoize, type Policy, type Subject } from "@rolegraph/rbac";
import { impactOfPath, impactOfRisk, isWorse } from "../baseline.ts";
import { allPaths, type Path, withoutDefaultPaths } from "../escalations/paths.ts";
import type { SubjectRisk } from "./binding-rule.ts";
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

/** A cluster-wide risk covers the same risk in each namespace, and cluster-admin covers every capability. */
function isCovered(risk: SubjectRisk, theirs: readonly SubjectRisk[], index: number, orWorse: boolean): boolean {
  const { rule, namespace } = risk;

  const isSame = (each: SubjectRisk | undefined): boolean =>
    each?.rule === rule && !(orWorse && isWorse(impactOfRisk(risk), impactOfRisk(each)));
  if (theirs[index]?.namespace === namespace && isSame(theirs[index])) return true;
  const scopes = byScope(theirs);
  const covers = (each: SubjectRisk): boolean =>
    isSame(each) || (each.rule.name === ADMIN && risk.capability !== undefined);
  return Boolean(scopes.get(namespace)?.some(isSame) || scopes.get(undefined)?.some(covers));
}

/** The risks and escalation paths that `policy` has and `other` does not or, with `orWorse`, has only in a milder form. */
export function risksBeyond(policy: Policy, other: Policy, orWorse = false): { risks: SubjectRisk[]; paths: Path[] } {
  return {
    risks: unmatched(allSubjectRisks(policy), allSubjectRisks(other), (...args) => isCovered(...args, orWorse)).filter(
      (each) => !isDefaultRisk(policy, each),
    ),
    paths: unmatched(withoutDefaultPaths(allPaths(policy)), allPaths(other), (path, theirs) =>
      theirs.some((each) =>
        each.target === path.target
          ? !(orWorse && isWorse(impactOfPath(path), impactOfPath(each)))
          : each.target === ADMIN,
      ),
    ),
  };
}
