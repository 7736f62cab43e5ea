import { describePath, describeRisk, groupRisks, hasSameRisks, risksBeyond } from "@rolegraph/audit";
import type { State } from "@rolegraph/sources";
import { pageOf, paging } from "../params/common.ts";
import { OBJECT_LISTS, question, requireComparison } from "../question.ts";

export const diffRisks = question({
  summary: "The risks and escalation paths that the proposed change opens or makes worse, and those that it closes.",
  params: {},
  refinements: { limit: paging.limit },
  cost: "slow",
  dependsOn: { lists: OBJECT_LISTS },
  answer(t) {
    const side = t.object({ risks: t.object(t.page(t.risk)), paths: t.object(t.page(t.escalation)) });
    return t.object({ opened: side, closed: side });
  },
  handler(_, page, comparison) {
    const { before, after } = requireComparison(comparison);
    const isSame = hasSameRisks(before.policy, after.policy);
    const beyond = ({ policy }: State, other: State) => {
      const { risks, paths } = isSame ? { risks: [], paths: [] } : risksBeyond(policy, other.policy, other === before);
      return {
        risks: pageOf(groupRisks(risks), page, (members) => describeRisk(policy, members)),
        paths: pageOf(paths, page, (path) => describePath(policy, path)),
      };
    };
    return { opened: beyond(after, before), closed: beyond(before, after) };
  },
});
