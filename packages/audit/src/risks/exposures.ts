import {
  allHoldingsOf,
  literally,
  memoize,
  SEVERITIES,
  subjectOfIdentity,
  type Holding,
  type Identity,
  type Match,
  type Policy,
  type Severity,
  type Subject,
} from "@rolegraph/rbac";
import { POWERS } from "../powers/rules/index.ts";
import { names, surveyOf, type Found } from "../powers/survey.ts";
import { isBroad, isStockHolding, isStockMatch } from "../stock.ts";
import type { BindingRule, Exposure, RiskRule } from "./exposure.ts";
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
export const RISK_RULES: readonly RiskRule[] = [...POWERS, ...BINDING_RULES];

/** One namespace, or a limit to named objects, makes it a step less severe. A broad group makes it a step more. */
function severityOf({ power, move, namespace }: Found, subject: Subject): Severity {
  const isConfined = namespace !== undefined && namespace !== "kube-system";
  const level =
    SEVERITIES.indexOf(power.severity) +
    Number(isConfined || move.needs[0]?.names !== undefined) -
    Number(isBroad(subject));
  return SEVERITIES[Math.max(0, Math.min(2, level))] ?? power.severity;
}

/** With `inherited`, also what the subject has only through the groups that Kubernetes puts it in. */
function exposuresOf(
  policy: Policy,
  subject: Subject,
  found: readonly Found[],
  holdings: readonly Holding[],
  inherited = false,
): Exposure[] {
  const exposures: Exposure[] = [];
  const worst = new Map<Holding, Severity>();
  for (const [index, each] of found.entries()) {
    const { power, move, namespace } = each;
    // Two ways to use one power in one scope are one risk.
    if (found[index - 1]?.power === power && found[index - 1]?.namespace === namespace) continue;
    const all = move.needs.length === 1 ? (move.needs[0]?.matches ?? []) : move.needs.flatMap(({ matches }) => matches);
    const isOwn = ({ holding }: Match): boolean =>
      holding.binding.namespace === namespace && (inherited || names(holding, subject));
    const cause = all.find((match) => isOwn(match) && !isStockMatch(match)) ?? all.find(isOwn);
    if (!cause) continue;
    const severity = severityOf(each, subject);
    const matches = cause === all[0] ? all : [cause, ...all.filter((match) => match !== cause)];
    exposures.push({ rule: power, severity, subject, namespace, matches, condition: move.condition });
    for (const { holding } of all)
      if (SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(worst.get(holding) ?? "note"))
        worst.set(holding, severity);
  }
  for (const holding of holdings) {
    for (const rule of BINDING_RULES) {
      const severity = rule.severityOf(policy, holding, worst.get(holding));
      if (!severity) continue;
      const matches = [{ holding, rules: holding.role ? policy.rulesOf(holding.role) : [] }];
      exposures.push({ rule, severity, subject, namespace: holding.binding.namespace, matches, ofBinding: true });
    }
  }
  return exposures;
}

/** Whether it comes with Kubernetes. What is wrong with one of its bindings is so whatever their roles hold. */
export function isStock({ matches: [cause], rule }: Exposure): boolean {
  return cause !== undefined && (rule === claimableName ? isStockHolding(cause.holding) : isStockMatch(cause));
}

export const allExposures = memoize((policy: Policy): readonly Exposure[] => {
  const survey = surveyOf(policy);
  return survey.subjects().flatMap((subject) => {
    return exposuresOf(policy, subject, survey.ofSubject(subject), allHoldingsOf(policy, literally(subject)));
  });
});

export function exposuresOfIdentity(policy: Policy, identity: Identity): Exposure[] {
  return exposuresOf(
    policy,
    subjectOfIdentity(identity),
    surveyOf(policy).ofIdentity(identity),
    allHoldingsOf(policy, identity),
    true,
  );
}
