import { groupBy, keyOf, memoize, type Policy, type Subject } from "@rolegraph/rbac";
import { allPaths, withoutDefaultPaths, type Path } from "../escalations/paths.ts";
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
function isCovered(
  { rule, namespace, capability }: SubjectRisk,
  theirs: readonly SubjectRisk[],
  index: number,
): boolean {
  if (theirs[index]?.rule === rule && theirs[index].namespace === namespace) return true;
  const scopes = byScope(theirs);
  const covers = (each: SubjectRisk): boolean => each.rule === rule || each.rule.name === ADMIN;
  return Boolean(
    scopes.get(namespace)?.some((each) => each.rule === rule) || (capability && scopes.get(undefined)?.some(covers)),
  );
}

/** The risks and escalation paths that `policy` has and `other` does not. */
export function risksBeyond(policy: Policy, other: Policy): { risks: SubjectRisk[]; paths: Path[] } {
  return {
    risks: unmatched(allSubjectRisks(policy), allSubjectRisks(other), isCovered).filter(
      (each) => !isDefaultRisk(policy, each),
    ),
    paths: unmatched(withoutDefaultPaths(allPaths(policy)), allPaths(other), (path, theirs) =>
      theirs.some(({ target }) => target === path.target || target === ADMIN),
    ),
  };
}
