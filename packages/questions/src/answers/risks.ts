import {
  allSubjectRisks,
  describeRisk,
  entryOfRisk,
  groupRisks,
  isDefaultRisk,
  RISK_RULES,
  risksOfIdentity,
  riskStandings,
  type SubjectRisk,
} from "@rolegraph/audit";
import { formatRef, memoize } from "@rolegraph/rbac";
import { auditPage, auditParams, countsOf, ownRisks, sift } from "../params/audit.ts";
import { filtering, matcher, optionalIdentity, pageOf, repeated, severityParam } from "../params/common.ts";
import { checkNames } from "../params/lookup.ts";
import { OBJECT_LISTS, question } from "../question.ts";

const grouped = memoize(groupRisks);

export const risks = question({
  summary: "Dangerous access, the furthest-reaching first. With a user or group, that subject's alone.",
  params: { ...auditParams, ignore: repeated },
  refinements: { severity: severityParam, ...filtering },
  cost: "slow",
  dependsOn: { lists: OBJECT_LISTS },
  answer: (t) => t.object({ ...auditPage(t, t.risk), counts: t.counts }),
  handler({ policy }, params) {
    const { severity, ignore = [], q } = params;
    checkNames(ignore, RISK_RULES, "rule");
    const identity = optionalIdentity(policy, params);
    const all = identity ? risksOfIdentity(policy, identity) : allSubjectRisks(policy);
    const own = identity ? all.filter((each) => !isDefaultRisk(policy, each)) : ownRisks(policy);
    const wanted = params.builtIn ? all : own;
    const { fresh, tally } = sift(wanted, params, riskStandings, entryOfRisk);
    const matches = matcher(q);
    const isShown = ({ rule, subject, namespace = "" }: SubjectRisk): boolean =>
      !ignore.includes(rule.name) && matches(`${rule.name} ${rule.title} ${formatRef(subject)} ${namespace}`);
    const results = grouped(q !== undefined || ignore.length > 0 ? fresh.filter(isShown) : fresh);
    const shown = severity ? results.filter(([first]) => first?.severity === severity) : results;
    return {
      ...pageOf(shown, params, (members) => describeRisk(policy, members)),
      counts: countsOf(results.flatMap(([first]) => first ?? [])),
      builtIn: all.length - own.length,
      ...tally,
    };
  },
});
