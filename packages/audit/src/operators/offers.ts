/** What the operators of a policy offer to whoever writes their resources, place by place. */
import { getOrCreate, memoize, type OperatorStep, type Policy, type Subject, unique } from "@rolegraph/rbac";
import { CHANGE, type Permission, permission, WRITE } from "../risks/permission.ts";
import { type Installation, installationsIn, targetOf } from "./installations.ts";
import {
  allOf,
  anyOf,
  notableNamespaces,
  notableTestOf,
  objectsOfKind,
  type Outcome,
  outcomeOf,
} from "./preconditions.ts";

/** One step of one installation. */
export interface Offer {
  readonly installation: Installation;
  readonly step: OperatorStep;
  readonly needs: readonly Permission[];
}

export interface OpenOffer extends Offer {
  readonly condition?: string;
  /** For `object-account`. */
  readonly accounts?: readonly Subject[];
  /** Across the cluster: it is open in some namespaces only. */
  readonly isPartial?: boolean;
}

/** The offers that are open in a namespace, or across the cluster. Places with the same share one. */
export interface OperatorPlace {
  readonly id: number;
  readonly offers: readonly OpenOffer[];
}

const NOTHING: OperatorPlace = { id: 0, offers: [] };
/** No flag or object can name it. */
const ANY_OTHER = "(any other)";

/** One list for each spelling, since what a role gives is remembered by the list. */
const permissions = new Map<string, Permission>();

function writing(name: string, verbs: string): Permission {
  return getOrCreate(permissions, `${verbs} ${name}`, () => {
    const { group, resource, subresource } = targetOf(name);
    return permission(verbs, group, subresource === undefined ? resource : `${resource}/${subresource}`);
  });
}

const offersOf = memoize((policy: Policy): readonly Offer[] => {
  const { catalog, snapshot } = policy;
  const isComplete = snapshot.fromCluster === true && snapshot.gaps.every(({ type }) => type !== "discovery");
  const isServed = (name: string): boolean =>
    !isComplete || catalog.find(targetOf(name).group, targetOf(name).resource) !== undefined;
  return installationsIn(policy).flatMap((installation) =>
    installation.description.steps.flatMap((step) => {
      const needs = [step.write, ...(step.alsoWrite ? [step.alsoWrite] : [])].map((names) =>
        names.filter(isServed).flatMap((name) => writing(name, step.existing ? CHANGE : WRITE)),
      );
      return needs.every(({ length }) => length > 0) ? { installation, step, needs } : [];
    }),
  );
});

export function offersIn(policy: Policy): readonly Offer[] {
  return offersOf(policy.withoutBindings);
}

function accountsFor(
  policy: Policy,
  { accountOf }: OperatorStep,
  namespace: string | undefined,
): Subject[] | undefined {
  if (!accountOf) return undefined;
  const { object, field, unless = "", here } = accountOf;
  return objectsOfKind(policy, object, here ? namespace : undefined).flatMap(
    ({ fields, namespace: home }): Subject | [] => {
      const name = fields[field]?.[0] ?? accountOf.default;
      return name === undefined || fields[unless]?.[0] === "true"
        ? []
        : { kind: "ServiceAccount", name, namespace: home };
    },
  );
}

export function outcomeIn(policy: Policy, { installation, step }: Offer, namespace: string): Outcome {
  return allOf((step.when ?? []).map((test) => outcomeOf(policy.withoutBindings, installation, test, namespace)));
}

function opened(policy: Policy, offer: Offer, namespace: string | undefined): OpenOffer | [] {
  const { installation, step } = offer;
  const outcomes = (
    namespace === undefined ? [ANY_OTHER, ...notableNamespaces(policy, installation)] : [namespace]
  ).map((each) => outcomeIn(policy, offer, each));
  const [outcome, accounts] = [anyOf(outcomes), accountsFor(policy, step, namespace)];
  if (outcome === false || accounts?.length === 0) return [];
  const assumed =
    installation.isAssumed &&
    `The workload of ${installation.title} is not in the input, so its stock install is assumed.`;
  const condition = [assumed, outcome !== true && outcome, step.condition].filter(Boolean).join(" ") || undefined;
  return { ...offer, condition, accounts, isPartial: outcomes.includes(false) };
}

const placesOf = memoize((policy: Policy) => {
  const offers = offersOf(policy);
  const [byScope, byContent] = [new Map<string | undefined, OperatorPlace>(), new Map<string, OperatorPlace>()];
  const placeOf = (namespace: string | undefined, isLocal: boolean): OperatorPlace => {
    const all = offers.map((offer) => (isLocal && offer.step.clusterWide ? [] : opened(policy, offer, namespace)));
    const key = JSON.stringify([
      namespace === undefined,
      all.map((each) => "step" in each && [each.condition, each.accounts, each.isPartial]),
    ]);
    return getOrCreate(byContent, key, () => ({ id: byContent.size + 1, offers: all.flat() }));
  };
  const isNotable = notableTestOf(policy);
  return (scope: string | undefined, isEvery: boolean): OperatorPlace => {
    if (offers.length === 0) return NOTHING;
    const standIn = scope === undefined || isEvery || isNotable(scope) ? scope : ANY_OTHER;
    return getOrCreate(byScope, standIn, () => placeOf(isEvery ? undefined : standIn, scope !== undefined));
  };
});

/** `isEvery`: the scope stands for a RoleBinding in each namespace. */
export function operatorPlaceOf(policy: Policy, scope: string | undefined, isEvery: boolean): OperatorPlace {
  return placesOf(policy.withoutBindings)(scope, isEvery);
}

/** All that a step of one of the policy's operators takes. */
export const operatorPermissionsIn = memoize((policy: Policy): Permission =>
  unique(offersIn(policy).flatMap(({ needs }) => needs.flat())),
);
