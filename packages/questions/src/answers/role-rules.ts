import { describeOrigin, formatRule, uncovered, type EffectiveRule, type Policy, type Role } from "@rolegraph/rbac";
import { rulesFocus } from "../focus.ts";
import { findRole } from "../lookup.ts";
import { pageOf } from "../page.ts";
import { filtering, optional, roleParams } from "../params/common.ts";
import { question, ROLE_LISTS } from "../question.ts";
import { ruleMatcher } from "../text-filter.ts";
import { affectsRole } from "../unread.ts";

/** The roles that still reach `role` once `feeder` is gone. */
function upstreamWithout({ graph }: Policy, role: Role, feeder: Role): Set<Role> {
  const reached = new Set([role]);
  for (const each of reached) for (const next of graph.feedersOf(each)) if (next !== feeder) reached.add(next);
  return reached;
}

function contributionOf(policy: Policy, role: Role, feeder: Role): Map<EffectiveRule, "only" | "shared"> {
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
  params: roleParams,
  refinements: { feeder: optional, ...filtering },
  meanings: { feeder: "A ClusterRole that feeds the role. Its rules come first." },
  cost: "quick",
  dependsOn: { lists: ROLE_LISTS, isAffectedBy: affectsRole, focus: rulesFocus },
  answer(t) {
    const origins = t.list(t.object({ ...t.origin.shape, chains: t.list(t.texts) }));
    // `only`: without `feeder` the role would lose at least part of the rule. `shared`: others give the rule too.
    const item = t.object({ index: t.number, rule: t.rule, origins, given: t.optional(t.oneOf(["only", "shared"])) });
    return t.object({ ...t.page(item), only: t.number, shared: t.number });
  },
  handler({ policy }, params) {
    const role = findRole(policy, params);
    const feeder = params.feeder === undefined ? undefined : policy.role(params.feeder);
    const feeds = feeder && feeder !== role && policy.graph.upstreamOf(role).has(feeder);
    const given = feeds ? contributionOf(policy, role, feeder) : undefined;
    const matches = ruleMatcher(policy, params.q);
    const found = policy
      .rulesOf(role)
      .map((effective, index) => ({ effective, index, given: given?.get(effective) }))
      .filter(
        ({ effective: { rule, origins } }) =>
          !params.q || matches(rule, `${formatRule(rule)} ${origins.map((each) => each.role.name).join(" ")}`),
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
