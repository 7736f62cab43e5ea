import { memoize } from "./collections.ts";
import type { FeederGraph } from "./feeder-graph.ts";
import type { PolicyRule, Role } from "./model.ts";
import { ruleKey } from "./rule.ts";

/** Where a rule is written. */
export interface Origin {
  readonly role: Role;
  readonly index: number;
}

/** A rule that a role has, with every place that gives it. */
export interface EffectiveRule {
  readonly rule: PolicyRule;
  readonly origins: readonly Origin[];
}

/**
 * Why a rule that is written in a role counts.
 * - `written`: the role is not aggregated.
 * - `kept`: an aggregated role's own rule, which lasts until a feeder gives it any rule.
 * - `stored`: a cluster stored it in an aggregated role, and no present feeder explains it.
 * - `uncertain`: an own rule of a member of a cycle. Whether it survives depends on the controller's timing.
 */
export type RuleStatus = "written" | "kept" | "stored" | "uncertain";

export function ruleStatusOf(graph: FeederGraph, role: Role): RuleStatus {
  if (!role.selectors) return "written";
  if (role.stored) return "stored";
  return graph.cycleOf(role) ? "uncertain" : "kept";
}

export const ownRules = memoize((role: Role): readonly EffectiveRule[] =>
  role.rules.map((rule, index) => ({ rule, origins: [{ role, index }] })),
);

/** Rules in order of first appearance, each once, with the origins of all its appearances. */
class RuleUnion {
  private readonly first = new Map<string, EffectiveRule>();
  private readonly merged = new Map<string, Set<Origin>>();

  add(rules: readonly EffectiveRule[]): void {
    for (const effective of rules) {
      const key = ruleKey(effective.rule);
      const first = this.first.get(key);
      if (!first) this.first.set(key, effective);
      else if (first !== effective) {
        const origins = this.merged.get(key) ?? new Set(first.origins);
        for (const origin of effective.origins) origins.add(origin);
        this.merged.set(key, origins);
      }
    }
  }

  finish(): Map<string, EffectiveRule> {
    for (const [key, origins] of this.merged) {
      const first = this.first.get(key);
      if (first) this.first.set(key, { rule: first.rule, origins: [...origins] });
    }
    return this.first;
  }
}

/** The rules of every aggregated role once the controller has settled. */
export function aggregate(graph: FeederGraph): Map<Role, readonly EffectiveRule[]> {
  const settled = new Map<Role, readonly EffectiveRule[]>();
  for (const members of graph.order) {
    const union = new RuleUnion();
    const feeders = new Set(members.flatMap((member) => graph.feedersOf(member)));
    for (const member of members) feeders.delete(member);
    for (const feeder of feeders) union.add(settled.get(feeder) ?? ownRules(feeder));

    // Members of a cycle hand their own rules to one another, so all end up with the same.
    if (members.length > 1) {
      const fed = new Set(union.finish().keys());
      for (const member of members) {
        if (member.stored !== "live") union.add(ownRules(member).filter(({ rule }) => !fed.has(ruleKey(rule))));
      }
    }
    const inherited = union.finish();
    const shared = [...inherited.values()];
    for (const member of members) settled.set(member, settle(member, inherited, shared));
  }
  return settled;
}

function settle(
  role: Role,
  inherited: ReadonlyMap<string, EffectiveRule>,
  shared: readonly EffectiveRule[],
): readonly EffectiveRule[] {
  const own = ownRules(role);
  switch (role.stored) {
    case "live":
      return own.map((stored) => inherited.get(ruleKey(stored.rule)) ?? stored);
    case "exported":
      return [...shared, ...own.filter(({ rule }) => !inherited.has(ruleKey(rule)))];
    default:
      // The controller applies its result as a patch, and an empty result patches nothing.
      return shared.length > 0 ? shared : own;
  }
}
