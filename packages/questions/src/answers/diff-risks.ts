import {
  ADMIN,
  describePath,
  describeRisk,
  edgesOf,
  groupRisks,
  type Path,
  risksBeyond,
  type SubjectRisk,
  touchesNamespace,
} from "@rolegraph/audit";
import { memoize } from "@rolegraph/rbac";
import type { Comparison, State } from "@rolegraph/sources";
import { AUDIT_DEPENDS_ON } from "../audit-results.ts";
import { pageOf } from "../page.ts";
import { paging } from "../params/common.ts";
import { namespaceFilter } from "../params/namespace.ts";
import { question, requireComparison } from "../question.ts";
import { diffParams } from "./diff.ts";

const changesOf = memoize(({ before, after }: Comparison) => ({
  opened: risksBeyond(after.policy, before.policy, true),
  closed: risksBeyond(before.policy, after.policy),
}));

export const diffRisks = question({
  summary: "The risks and escalation paths that the proposed change opens or makes worse, and those that it closes.",
  params: diffParams,
  refinements: { limit: paging.limit },
  cost: "slow",
  dependsOn: AUDIT_DEPENDS_ON,
  answer(t) {
    const side = t.object({ risks: t.object(t.page(t.risk)), paths: t.object(t.page(t.escalation)) });
    return t.object({ opened: side, closed: side });
  },
  handler(_, page, comparison) {
    const { before, after } = requireComparison(comparison);
    const { opened, closed } = changesOf(requireComparison(comparison));
    const isPicked = namespaceFilter(page.namespace);
    const keepsRisk = ({ namespace, subject }: SubjectRisk): boolean =>
      !isPicked || namespace === undefined || isPicked(namespace) || isPicked(subject.namespace);
    const keepsPath = (path: Path): boolean =>
      !isPicked ||
      path.target === ADMIN ||
      touchesNamespace(path, isPicked) ||
      edgesOf(path).some(({ capability }) => capability && capability.confinedTo === undefined);
    const beyond = ({ policy }: State, { risks, paths }: typeof opened) => ({
      risks: pageOf(groupRisks(risks.filter(keepsRisk)), page, (members) => describeRisk(policy, members)),
      paths: pageOf(paths.filter(keepsPath), page, (path) => describePath(policy, path)),
    });
    return { opened: beyond(after, opened), closed: beyond(before, closed) };
  },
});
