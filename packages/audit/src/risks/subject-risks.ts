import {
  allBindingsFor,
  append,
  type Identity,
  type Match,
  memoize,
  type Policy,
  SEVERITIES,
  type Severity,
  type Subject,
  type SubjectBinding,
  subjectOfIdentity,
  userNameOf,
} from "@rolegraph/rbac";
import { impactOfRisk, isWorse } from "../baseline.ts";
import { isBroad, isDefaultBinding, isDefaultMatch } from "../default-policy.ts";
import { tracked } from "../progress.ts";
import { type BindingRule, fingerprintOf, type RiskRuleInfo, type SubjectRisk } from "./binding-rule.ts";
import { boundSubjects, capabilitiesOf } from "./capability-index.ts";
import { CAPABILITY_RULES } from "./capability-rules.ts";
import { combinedCapabilities, combiningMembers } from "./combined-capabilities.ts";
import { HeldCapability } from "./held-capability.ts";
import type { RiskRule } from "./risk-rule.ts";
import { anonymousAccess } from "./rules/anonymous-access.ts";
import { claimableName } from "./rules/claimable-name.ts";
import { defaultAccount } from "./rules/default-account.ts";
import { everyoneAccess } from "./rules/everyone-access.ts";
import { tokenOnEveryNode } from "./rules/token-on-every-node.ts";

const BINDING_RULES: readonly BindingRule[] = [
  anonymousAccess,
  everyoneAccess,
  defaultAccount,
  claimableName,
  tokenOnEveryNode,
];

/** In the order in which results of equal reach are shown. */
export const RISK_RULES: readonly RiskRuleInfo[] = [...CAPABILITY_RULES, ...BINDING_RULES];

/** One namespace, or a limit to named objects, makes it a step less severe. A broad group makes it a step more. */
export function severityOfCapability(
  { riskRule, isNamed, scope: { namespace } }: HeldCapability,
  broad: boolean,
): Severity {
  const isConfined = namespace !== undefined && namespace !== "kube-system" && !riskRule.leavesNamespace;
  const level = SEVERITIES.indexOf(riskRule.severity) + Number(isConfined || isNamed) - Number(broad);
  return SEVERITIES[Math.max(0, Math.min(2, level))] ?? riskRule.severity;
}

class CapabilityRisk implements SubjectRisk {
  readonly rule: RiskRule;
  readonly namespace: string | undefined;

  constructor(
    readonly subject: Subject,
    readonly severity: Severity,
    readonly capability: HeldCapability,
  ) {
    this.rule = capability.riskRule;
    this.namespace = capability.scope.namespace;
  }

  get subjectBinding(): SubjectBinding {
    return this.capability.subjectBinding as SubjectBinding;
  }

  get cause(): Match {
    return this.capability.cause as Match;
  }
}

export function risksOfSubject(
  policy: Policy,
  subject: Subject,
  capabilities: readonly HeldCapability[],
  byScope: Iterable<readonly SubjectBinding[]>,
): SubjectRisk[] {
  const subjectRisks: SubjectRisk[] = [];
  const broad = isBroad(subject);
  for (const capability of capabilities) {
    const last = subjectRisks[subjectRisks.length - 1]?.capability;
    if (!capability.subjectBinding) continue;
    // Two ways to use one capability in one scope are one risk, which is as bad as the wider.
    if (last?.riskRule === capability.riskRule && last.scope.namespace === capability.scope.namespace) {
      if (!last.isNamed || capability.isNamed) continue;
      subjectRisks.pop();
    }
    subjectRisks.push(new CapabilityRisk(subject, severityOfCapability(capability, broad), capability));
  }
  let bySubjectBinding: Map<SubjectBinding, HeldCapability[]> | undefined;
  const worstOf = (subjectBinding: SubjectBinding, counts?: (rule: RiskRule) => boolean): Severity | undefined => {
    if (!bySubjectBinding) {
      bySubjectBinding = new Map();
      for (const capability of capabilities)
        for (const each of bindingsBehind(capability)) append(bySubjectBinding, each, capability);
    }
    const given = bySubjectBinding
      .get(subjectBinding)
      ?.filter(({ riskRule }) => counts?.(riskRule) ?? true)
      .map((each) => severityOfCapability(each, broad));
    return SEVERITIES.find((severity) => given?.includes(severity));
  };
  for (const subjectBindings of byScope)
    for (const subjectBinding of subjectBindings) {
      const worst = (counts?: (rule: RiskRule) => boolean): Severity | undefined => worstOf(subjectBinding, counts);
      for (const rule of BINDING_RULES) {
        const severity = rule.severityOf(policy, subjectBinding, worst);
        if (!severity) continue;
        const cause = { subjectBinding, rules: subjectBinding.role ? policy.rulesOf(subjectBinding.role) : [] };
        subjectRisks.push({
          rule,
          severity,
          subject,
          namespace: subjectBinding.binding.namespace,
          subjectBinding,
          cause,
          capability: undefined,
        });
      }
    }
  return withoutRepeats(policy, subjectRisks);
}

/** Leaves out a risk in one namespace that the subject has cluster-wide too, and no milder there. */
function withoutRepeats(policy: Policy, risks: SubjectRisk[]): SubjectRisk[] {
  if (!risks.some(({ namespace }) => namespace === undefined)) return risks;
  const everywhere = risks.filter(({ namespace }) => namespace === undefined);
  const covers = (wide: SubjectRisk, local: SubjectRisk): boolean =>
    wide.rule === local.rule &&
    !isWorse(impactOfRisk(local), impactOfRisk(wide)) &&
    // Each missing role is a name of its own to claim, and Kubernetes' own results are folded away.
    local.subjectBinding.role !== undefined &&
    (!isDefaultRisk(policy, wide) || isDefaultRisk(policy, local));
  return risks.filter((risk) => risk.namespace === undefined || !everywhere.some((wide) => covers(wide, risk)));
}

/** Whether the risk comes with Kubernetes. A default binding's missing account counts, whatever the role holds. */
export function isDefaultRisk(policy: Policy, risk: SubjectRisk): boolean {
  return (
    isDefaultBinding(policy, risk.subjectBinding) && (risk.rule === claimableName || isDefaultMatch(policy, risk.cause))
  );
}

function bindingsBehind(capability: HeldCapability): readonly SubjectBinding[] {
  return capability.isSole && capability.subjectBinding
    ? [capability.subjectBinding]
    : capability.matches.map(({ subjectBinding }) => subjectBinding);
}

export const allSubjectRisks = memoize((policy: Policy): readonly SubjectRisk[] => {
  const capabilities = capabilitiesOf(policy);
  const risksOf = (subject: Subject): readonly SubjectRisk[] => {
    const audited = capabilities.audit(subject);
    // Risks and paths are joined by the very object of their subject, which is the first that a binding has.
    if (audited && audited.risks?.[0]?.subject !== subject)
      audited.risks = risksOfSubject(policy, subject, audited.capabilities, audited.own.values());
    return audited?.risks ?? [];
  };
  const combined = combiningMembers(capabilities).flatMap((member) => {
    const own = new Set(risksOf(member).map(fingerprintOf));
    return risksOfSubject(policy, member, combinedCapabilities(capabilities, userNameOf(member)), []).filter(
      (risk) => !own.has(fingerprintOf(risk)),
    );
  });
  const all: SubjectRisk[] = [];
  for (const subject of tracked("Looking at every subject", boundSubjects(policy)))
    for (const risk of risksOf(subject)) all.push(risk);
  return all.concat(combined);
});

export function risksOfIdentity(policy: Policy, identity: Identity): SubjectRisk[] {
  const capabilities = capabilitiesOf(policy).ofIdentity(identity);
  return risksOfSubject(policy, subjectOfIdentity(identity), capabilities, [allBindingsFor(policy, identity)]);
}
