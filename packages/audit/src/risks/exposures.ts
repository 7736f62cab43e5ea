import {
  allHoldingsOf,
  groupBy,
  literally,
  memoize,
  SEVERITIES,
  subjectOfIdentity,
  type Holding,
  type Identity,
  type Policy,
  type Severity,
  type Subject,
} from "@rolegraph/rbac";
import { POWERS } from "../powers/rules/index.ts";
import { surveyOf, type Found } from "../powers/survey.ts";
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
function severityOf({ power, isNamed, at: { namespace } }: Found, broad: boolean): Severity {
  const isConfined = namespace !== undefined && namespace !== "kube-system";
  const level = SEVERITIES.indexOf(power.severity) + Number(isConfined || isNamed) - Number(broad);
  return SEVERITIES[Math.max(0, Math.min(2, level))] ?? power.severity;
}

function exposuresOf(
  policy: Policy,
  subject: Subject,
  moves: readonly Found[],
  holdings: readonly Holding[],
): Exposure[] {
  const exposures: Exposure[] = [];
  const broad = isBroad(subject);
  for (const found of moves) {
    const {
      power: rule,
      cause,
      at: { namespace },
    } = found;
    const last = exposures.at(-1);
    // Two ways to use one power in one scope are one risk.
    if (cause && (last?.rule !== rule || last.namespace !== namespace))
      exposures.push({ rule, severity: severityOf(found, broad), subject, namespace, cause, found });
  }
  let byHolding: Map<Holding, { holding: Holding; severity: Severity }[]> | undefined;
  const worstOf = (holding: Holding): Severity | undefined => {
    byHolding ??= groupBy(
      moves.flatMap((found) =>
        found.matches.map((match) => ({ holding: match.holding, severity: severityOf(found, broad) })),
      ),
      (each) => each.holding,
    );
    return SEVERITIES.find((severity) => byHolding?.get(holding)?.some((each) => each.severity === severity));
  };
  for (const holding of holdings) {
    const worst = (): Severity | undefined => worstOf(holding);
    for (const rule of BINDING_RULES) {
      const severity = rule.severityOf(policy, holding, worst);
      if (!severity) continue;
      const cause = { holding, rules: holding.role ? policy.rulesOf(holding.role) : [] };
      exposures.push({ rule, severity, subject, namespace: holding.binding.namespace, cause, found: undefined });
    }
  }
  return exposures;
}

/** Whether it comes with Kubernetes. A missing account of one of its bindings is so whatever the role holds. */
export function isStock({ cause, rule }: Exposure): boolean {
  return rule === claimableName ? isStockHolding(cause.holding) : isStockMatch(cause);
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
  );
}
