/** The escalation steps that operators take for a writer. The risk rule of each effect adds where they lead. */
import { identityOf, namespacesIn, type OperatorEffect, splitResource, unique, verdictOf } from "@rolegraph/rbac";
import type { EscalationStep } from "../risks/risk-rule.ts";
import type { ScopedPermissions } from "../risks/scoped-permissions.ts";
import { type OpenOffer, outcomeIn } from "./offers.ts";
import { notableNamespaces } from "./preconditions.ts";

const ACTIONS: Readonly<Record<OperatorEffect, string>> = {
  "own-account": "apply anything",
  "cluster-role": "install a chart",
  "object-account": "give away a token",
  pods: "run a pod",
  "confined-pods": "run a pod",
  accounts: "act as a service account",
  secrets: "give away a Secret",
  "all-secrets": "give away a Secret",
  credentials: "give away credentials",
};

type Rest = Pick<EscalationStep, "to"> & Partial<EscalationStep>;

/** Whether the operator's own account may do its part. Where that account was not seen, it may. */
function isAble(
  scope: ScopedPermissions,
  { installation: { account }, step: { operatorCreates } }: OpenOffer,
): boolean {
  if (operatorCreates === undefined || !account) return true;
  const request = { verb: "create", group: "", ...splitResource(operatorCreates), namespace: scope.confinedTo };
  return verdictOf(scope.policy, identityOf(account), request) !== "no";
}

function namespacesOpenTo({ policy }: ScopedPermissions, offer: OpenOffer): string[] {
  const ofAccounts = policy.snapshot.bindings.flatMap(({ subjects }) =>
    subjects.flatMap(({ namespace }) => namespace ?? []),
  );
  const all = unique([...namespacesIn(policy), ...ofAccounts, ...notableNamespaces(policy, offer.installation)]);
  return all.filter((each) => outcomeIn(policy, offer, each) !== false);
}

/** The surest first. `staysInNamespace`: the effect lies in the namespace of the written object. */
export function operatorSteps(
  scope: ScopedPermissions,
  effects: readonly OperatorEffect[],
  restOf: (offer: OpenOffer) => Rest,
  staysInNamespace = true,
): EscalationStep[] {
  const steps: EscalationStep[] = [];
  for (const offer of scope.operators.offers) {
    const { installation, step, isPartial } = offer;
    if (!effects.includes(step.gives)) continue;
    const names = typeof step.existing === "object" ? step.existing : undefined;
    const needs = offer.needs.map((each) => (names ? scope.heldForNames(each, ...names) : scope.held(each)));
    if (!needs.every((each) => each !== undefined) || !isAble(scope, offer)) continue;
    const rest = restOf(offer);
    const named = needs.some((each) => each.names) && "An object of one of the allowed names exists.";
    steps.push({
      action: step.action ?? `have ${installation.title} ${ACTIONS[step.gives]}`,
      needs,
      offer,
      within: isPartial && staysInNamespace ? namespacesOpenTo(scope, offer) : undefined,
      restsOnOthers: step.operatorCreates !== undefined,
      ...rest,
      condition: [offer.condition, named, rest.condition].filter(Boolean).join(" ") || undefined,
    });
  }
  return steps.sort((a, b) => Number(a.condition !== undefined) - Number(b.condition !== undefined));
}
