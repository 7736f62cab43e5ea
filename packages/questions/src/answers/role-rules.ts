import {
  describeOrigin,
  formatRule,
  uncovered,
  type EffectiveRule,
  type Policy,
  type PolicyRule,
  type Role,
  type RuleOrigin,
} from "@rolegraph/rbac";
import * as z from "zod/mini";
import { matcher, optional, pageOf, paging, type Page } from "../params/common.ts";
import { findRole, roleParams } from "../params/lookup.ts";
import { question } from "../question.ts";

export interface RoleRule {
  /** Its place among the role's effective rules. */
  readonly index: number;
  readonly rule: PolicyRule;
  readonly origins: readonly (RuleOrigin & { readonly chains: readonly (readonly string[])[] })[];
  /** With a `feeder`. `only`: the role would lose at least part of it without that feeder. `shared`: others give it too. */
  readonly given?: "only" | "shared";
}

/** The roles that still reach `role` once `feeder` is gone. */
function upstreamWithout({ graph }: Policy, role: Role, feeder: Role): Set<Role> {
  const reached = new Set([role]);
  for (const each of reached) for (const next of graph.feedersOf(each)) if (next !== feeder) reached.add(next);
  return reached;
}

function contributionOf(policy: Policy, role: Role, feeder: Role): Map<EffectiveRule, RoleRule["given"]> {
  const [through, around] = [policy.graph.upstreamOf(feeder), upstreamWithout(policy, role, feeder)];
  const rules = policy.rulesOf(role);
  const others = rules
    .filter(({ origins }) => origins.some((origin) => around.has(origin.role)))
    .map(({ rule }) => rule);
  const given = rules.filter(({ origins }) => origins.some((origin) => through.has(origin.role)));
  return new Map(given.map((each) => [each, uncovered([each.rule], others).length > 0 ? "only" : "shared"]));
}

export const roleRules = question({
  summary: "A role's effective rules, each with the feeders that give it. Those of `feeder` come first.",
  params: z.object({ ...roleParams, feeder: optional, q: optional, ...paging }),
  answer({ policy }, params): Page<RoleRule> & { only: number; shared: number } {
    const role = findRole(policy, params);
    const feeder = params.feeder === undefined ? undefined : policy.role(params.feeder);
    const feeds = feeder && feeder !== role && policy.graph.upstreamOf(role).has(feeder);
    const given = feeds ? contributionOf(policy, role, feeder) : undefined;
    const matches = matcher(params.q);
    const found = policy
      .rulesOf(role)
      .map((effective, index) => ({ effective, index, given: given?.get(effective) }))
      .filter(
        ({ effective: { rule, origins } }) =>
          !params.q || matches(`${formatRule(rule)} ${origins.map((each) => each.role.name).join(" ")}`),
      );
    const [only = [], shared = [], rest = []] = ["only", "shared", undefined].map((kind) =>
      found.filter((each) => each.given === kind),
    );
    const page = pageOf([...only, ...shared, ...rest], params, ({ effective, ...each }) => ({
      ...each,
      rule: effective.rule,
      origins: effective.origins.map((origin) => ({
        ...describeOrigin(policy, origin),
        chains: policy.chains(role, origin.role).chains,
      })),
    }));
    return { ...page, only: only.length, shared: shared.length };
  },
});
