import { describeRisk, groupRisks, notesOnUndescribed, RISK_RULES, type SubjectRisk } from "@rolegraph/audit";
import { formatRef, memoize, SEVERITIES } from "@rolegraph/rbac";
import { applyBaselineToRisks, AUDIT_DEPENDS_ON, baselineCountSchemas, countsOf } from "../audit-results.ts";
import { checkNames } from "../lookup.ts";
import { pageOf } from "../page.ts";
import { auditParams } from "../params/audit.ts";
import { failOnParam, filtering, repeated, severityParam } from "../params/common.ts";
import { question } from "../question.ts";
import { matcher } from "../text-filter.ts";
import { GATE_VERDICTS, verdictOnSeverities } from "../verdict.ts";

const grouped = memoize(groupRisks);

export const risks = question({
  summary: "Dangerous access, the furthest-reaching first. With a user or group, that subject's alone.",
  params: { ...auditParams, ignore: repeated },
  refinements: { severity: severityParam, failOn: failOnParam, ...filtering },
  cost: "slow",
  dependsOn: AUDIT_DEPENDS_ON,
  answer: (t) =>
    t.object({
      ...t.page(t.risk),
      ...baselineCountSchemas(t),
      counts: t.counts,
      notes: t.texts,
      verdict: t.optional(t.oneOf(GATE_VERDICTS)),
    }),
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
    const counts = countsOf(results.flatMap(([first]) => first ?? []));
    return {
      ...pageOf(shown, params, (members) => describeRisk(policy, members)),
      counts,
      notes: notesOnUndescribed(policy),
      verdict: verdictOnSeverities(
        SEVERITIES.filter((each) => counts[each] > 0),
        params.failOn,
        policy.snapshot.problems,
      ),
      ...baselineCounts,
    };
  },
});
