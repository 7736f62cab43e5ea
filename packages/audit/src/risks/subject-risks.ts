import {
  allBindingsFor,
  groupBy,
  type Identity,
  memoize,
  type Policy,
  SEVERITIES,
  type Severity,
  type Subject,
  type SubjectBinding,
  subjectOfIdentity,
  userNameOf,
  withoutImplicitGroups,
} from "@rolegraph/rbac";
import { extentOfRisk, isWorse } from "../baseline.ts";
import { isBroad, isDefaultBinding, isDefaultMatch } from "../default-policy.ts";
import { tracked } from "../progress.ts";
import { type BindingRule, fingerprintOf, type RiskRuleInfo, type SubjectRisk } from "./binding-rule.ts";
import { boundSubjects, capabilitiesOf, type HeldCapability } from "./capability-index.ts";
import { CAPABILITY_RULES } from "./capability-rules.ts";
import { combinedCapabilities, combiningMembers } from "./combined-capabilities.ts";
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
  const isConfined = namespace !== undefined && namespace !== "kube-system";
  const level = SEVERITIES.indexOf(riskRule.severity) + Number(isConfined || isNamed) - Number(broad);
  return SEVERITIES[Math.max(0, Math.min(2, level))] ?? riskRule.severity;
}

function risksOfSubject(
  policy: Policy,
  subject: Subject,
  capabilities: readonly HeldCapability[],
  subjectBindings: readonly SubjectBinding[],
): SubjectRisk[] {
  const subjectRisks: SubjectRisk[] = [];
  const broad = isBroad(subject);
  for (const capability of capabilities) {
    const [{ riskRule: rule, cause }, { namespace }] = [capability, capability.scope];
    const last = subjectRisks.at(-1);
    // Two ways to use one capability in one scope are one risk.
    if (cause && (last?.rule !== rule || last.namespace !== namespace))
      subjectRisks.push({
        rule,
        severity: severityOfCapability(capability, broad),
        subject,
        namespace,
        cause,
        capability,
      });
  }
  let byHolding: Map<SubjectBinding, { holding: SubjectBinding; capability: HeldCapability }[]> | undefined;
  const worstOf = (holding: SubjectBinding, except?: RiskRule): Severity | undefined => {
    byHolding ??= groupBy(
      capabilities.flatMap((capability) => capability.matches.map((match) => ({ holding: match.holding, capability }))),
      (each) => each.holding,
    );
    const given = byHolding.get(holding)?.filter(({ capability }) => capability.riskRule !== except);
    return SEVERITIES.find((severity) =>
      given?.some(({ capability }) => severityOfCapability(capability, broad) === severity),
    );
  };
  for (const holding of subjectBindings) {
    const worst = (except?: RiskRule): Severity | undefined => worstOf(holding, except);
    for (const rule of BINDING_RULES) {
      const severity = rule.severityOf(policy, holding, worst);
      if (!severity) continue;
      const cause = { holding, rules: holding.role ? policy.rulesOf(holding.role) : [] };
      subjectRisks.push({
        rule,
        severity,
        subject,
        namespace: holding.binding.namespace,
        cause,
        capability: undefined,
      });
    }
  }
  return withoutRepeats(policy, subjectRisks);
}

/** Leaves out a risk in one namespace that the subject has cluster-wide too, and no milder there. */
function withoutRepeats(policy: Policy, risks: SubjectRisk[]): SubjectRisk[] {
  const everywhere = risks.filter(({ namespace }) => namespace === undefined);
  if (everywhere.length === 0 || everywhere.length === risks.length) return risks;
  const covers = (wide: SubjectRisk, local: SubjectRisk): boolean =>
    wide.rule === local.rule &&
    !isWorse(extentOfRisk(local), extentOfRisk(wide)) &&
    // Each missing role is a name of its own to claim, and Kubernetes' own results are folded away.
    local.cause.holding.role !== undefined &&
    (!isDefaultRisk(policy, wide) || isDefaultRisk(policy, local));
  return risks.filter((risk) => risk.namespace === undefined || !everywhere.some((wide) => covers(wide, risk)));
}

/** Whether the risk comes with Kubernetes. A default binding's missing account counts, whatever the role holds. */
export function isDefaultRisk(policy: Policy, { cause, rule }: SubjectRisk): boolean {
  return rule === claimableName ? isDefaultBinding(policy, cause.holding) : isDefaultMatch(policy, cause);
}

export const allSubjectRisks = memoize((policy: Policy): readonly SubjectRisk[] => {
  const capabilities = capabilitiesOf(policy);
  const risksOf = (subject: Subject): SubjectRisk[] =>
    risksOfSubject(
      policy,
      subject,
      capabilities.ofSubject(subject),
      allBindingsFor(policy, withoutImplicitGroups(subject)),
    );
  const combined = combiningMembers(capabilities).flatMap((member) => {
    const own = new Set(risksOf(member).map(fingerprintOf));
    return risksOfSubject(policy, member, combinedCapabilities(capabilities, userNameOf(member)), []).filter(
      (risk) => !own.has(fingerprintOf(risk)),
    );
  });
  return Array.from(tracked("Looking at every subject", boundSubjects(policy)), risksOf)
    .flat()
    .concat(combined);
});

export function risksOfIdentity(policy: Policy, identity: Identity): SubjectRisk[] {
  const capabilities = capabilitiesOf(policy).ofIdentity(identity);
  return risksOfSubject(policy, subjectOfIdentity(identity), capabilities, allBindingsFor(policy, identity));
}
