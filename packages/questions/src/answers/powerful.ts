import { ownRisks, titleOfRisk, weightOfRisk } from "@rolegraph/audit";
import { groupBy, unique } from "@rolegraph/rbac";
import { pageOf } from "../page.ts";
import { paging } from "../params/common.ts";
import { AUDIT_LISTS, question } from "../question.ts";

export const powerful = question({
  summary: "The subjects with the most dangerous access, apart from Kubernetes' own. `powers` has their risks' titles.",
  params: {},
  refinements: paging,
  cost: "slow",
  dependsOn: { lists: AUDIT_LISTS },
  answer: (t) => t.object(t.page(t.object({ subject: t.subject, severity: t.severity, powers: t.texts }))),
  handler({ policy }, page) {
    const ranked = [...groupBy(ownRisks(policy), ({ subject }) => subject)]
      .map(([subject, risks]) => ({ subject, risks, weight: risks.reduce((sum, each) => sum + weightOfRisk(each), 0) }))
      .sort((a, b) => b.weight - a.weight);
    return pageOf(ranked, page, ({ subject, risks }) => {
      const ordered = risks.toSorted((a, b) => weightOfRisk(b) - weightOfRisk(a));
      return {
        subject,
        severity: ordered[0]?.severity ?? "note",
        powers: unique(ordered.map(titleOfRisk)),
      };
    });
  },
});
