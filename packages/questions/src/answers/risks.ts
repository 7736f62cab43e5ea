import { describeRisk, groupRisks, RISK_RULES, type SubjectRisk } from "@rolegraph/audit";
import { formatRef, memoize } from "@rolegraph/rbac";
import {
  AUDIT_DEPENDS_ON,
  auditParams,
  countsOf,
  applyBaselineToRisks,
  baselineCountSchemas,
} from "../params/audit.ts";
import { filtering, matcher, pageOf, repeated, severityParam } from "../params/common.ts";
import { checkNames } from "../params/lookup.ts";
import { question } from "../question.ts";

const grouped = memoize(groupRisks);

export const risks = question({
  summary: "Dangerous access, the furthest-reaching first. With a user or group, that subject's alone.",
  params: { ...auditParams, ignore: repeated },
  refinements: { severity: severityParam, ...filtering },
  cost: "slow",
  dependsOn: AUDIT_DEPENDS_ON,
  answer: (t) => t.object({ ...t.page(t.risk), ...baselineCountSchemas(t), counts: t.counts }),
  handler(state, params) {
    const { policy } = state;
    const { severity, ignore = [], q } = params;
    checkNames(ignore, RISK_RULES, "rule");
    const { fresh, baselineCounts } = applyBaselineToRisks(state, params);
    const matches = matcher(q);
    const isShown = ({ rule, subject, namespace = "" }: SubjectRisk): boolean =>
      !ignore.includes(rule.name) && matches(`${rule.name} ${rule.title} ${formatRef(subject)} ${namespace}`);
    const results = grouped(q !== undefined || ignore.length > 0 ? fresh.filter(isShown) : fresh);
    const shown = severity ? results.filter(([first]) => first?.severity === severity) : results;
    return {
      ...pageOf(shown, params, (members) => describeRisk(policy, members)),
      counts: countsOf(results.flatMap(([first]) => first ?? [])),

      ...baselineCounts,
    };
  },
});
