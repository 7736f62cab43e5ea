import { titleOfRisk, type SubjectRisk } from "@rolegraph/audit";
import { groupBy, SEVERITIES, unique } from "@rolegraph/rbac";
import { ownRisks } from "../params/audit.ts";
import { pageOf, paging } from "../params/common.ts";
import { OBJECT_LISTS, question } from "../question.ts";

function weightOf({ rule, severity }: SubjectRisk): number {
  return rule.name === "cluster-admin" ? 1e7 : ([1e4, 1, 0.01][SEVERITIES.indexOf(severity)] ?? 0);
}

export const powerful = question({
  summary: "The subjects with the most dangerous access, apart from Kubernetes' own. `powers` has their risks' titles.",
  params: {},
  refinements: paging,
  cost: "slow",
  dependsOn: { lists: OBJECT_LISTS },
  answer: (t) => t.object(t.page(t.object({ subject: t.subject, severity: t.severity, powers: t.texts }))),
  handler({ policy }, page) {
    const ranked = [...groupBy(ownRisks(policy), ({ subject }) => subject)]
      .map(([subject, risks]) => ({ subject, risks, weight: risks.reduce((sum, each) => sum + weightOf(each), 0) }))
      .sort((a, b) => b.weight - a.weight);
    return pageOf(ranked, page, ({ subject, risks }) => {
      const ordered = risks.toSorted((a, b) => weightOf(b) - weightOf(a));
      return {
        subject,
        severity: ordered[0]?.severity ?? "note",
        powers: unique(ordered.map(titleOfRisk)),
      };
    });
  },
});
