/** The feeders by which an operator's own access gets into edit and admin, and who gets it so. */
import { allowsSomeName, type Policy, type Role, type Subject, keyOf } from "@rolegraph/rbac";
import { capabilitiesOf } from "../risks/capability-index.ts";
import type { HeldCapability } from "../risks/held-capability.ts";
import { offersIn } from "./offers.ts";

const HANDED_OUT = ["edit", "admin"];
/** Stands for a tenant's namespace, which no flag names. */
const ANY_TENANT = "(a tenant)";

export interface OperatorFeeder {
  readonly feeder: Role;
  /** Those of edit and admin that it feeds. */
  readonly aggregates: readonly string[];
  readonly capability: HeldCapability;
  readonly holders: readonly { readonly subject: Subject; readonly namespace?: string }[];
}

/** Among the role and all that feeds it. */
export function operatorFeedersOf(policy: Policy, role: Role): OperatorFeeder[] {
  if (offersIn(policy).length === 0) return [];
  const index = capabilitiesOf(policy);
  return [...policy.graph.upstreamOf(role).keys()].flatMap((feeder) => {
    const fed = [...policy.graph.downstreamOf(feeder).keys()].filter(
      (each) => each !== feeder && HANDED_OUT.includes(each.name),
    );
    if (feeder.selectors || fed.length === 0) return [];
    const powersOf = (aggregate: Role, namespace: string | undefined): HeldCapability[] =>
      index
        .ofRole(aggregate, namespace)
        .filter(
          ({ riskRule, outline }) =>
            riskRule.leavesNamespace &&
            outline.offer?.needs[0]?.some((request) => feeder.rules.some((rule) => allowsSomeName(rule, request))),
        );
    if (fed.every((each) => powersOf(each, undefined).length === 0)) return [];
    const found = new Map<
      unknown,
      { capability: HeldCapability; holders: Map<string, OperatorFeeder["holders"][number]> }
    >();
    const places = fed.flatMap((aggregate) => [
      { aggregate, namespace: ANY_TENANT, subjects: [] },
      ...policy.bindingsTo(aggregate).map(({ namespace, subjects }) => ({ aggregate, namespace, subjects })),
    ]);
    for (const { aggregate, namespace, subjects } of places)
      for (const capability of powersOf(aggregate, namespace)) {
        const key = capability.outline.offer?.installation;
        const entry = found.get(key) ?? { capability, holders: new Map() };
        found.set(key, entry);
        for (const subject of subjects)
          if (!entry.holders.has(keyOf(subject))) entry.holders.set(keyOf(subject), { subject, namespace });
      }
    return Array.from(found.values(), ({ capability, holders }) => ({
      feeder,
      aggregates: fed.map(({ name }) => name),
      capability,
      holders: [...holders.values()],
    }));
  });
}
