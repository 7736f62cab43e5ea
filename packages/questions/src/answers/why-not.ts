import { checkRequirement, explainCheck, keyOf, requirementsOf, type Role } from "@rolegraph/rbac";
import { findRole } from "../lookup.ts";
import { required } from "../params/common.ts";
import { question } from "../question.ts";

function verdictOn(role: Role, candidate: Role, [chain]: readonly (readonly string[])[]): string {
  if (!role.selectors) return `${role.name} has no aggregationRule, so nothing feeds it.`;
  if (role === candidate) return "A role never feeds itself.";
  if (!chain) return `${candidate.name} does not feed ${role.name}: it must meet all requirements of one selector.`;
  const via = chain.slice(0, -1).reverse();
  return `${candidate.name} does feed ${role.name}${via.length > 0 ? `, through ${via.join(" → ")}` : ""}.`;
}

export const whyNot = question({
  summary: "Why a ClusterRole does not feed an aggregate: one item a selector, requirement by requirement.",
  params: { role: required, candidate: required },
  meanings: { role: "The aggregated ClusterRole.", candidate: "The ClusterRole that was meant to feed it." },
  cost: "quick",
  dependsOn: {
    lists: ["clusterroles"],
    focus: (_, { role, candidate }) => ({
      keys: [role, candidate].map((name) => keyOf({ kind: "ClusterRole", name })),
    }),
  },
  answer(t) {
    const selector = t.object({
      matches: t.boolean,
      requirements: t.list(t.object({ holds: t.boolean, text: t.text })),
    });
    return t.object({ verdict: t.text, chains: t.list(t.texts), items: t.list(selector) });
  },
  handler({ policy }, params) {
    const [role, candidate] = [findRole(policy, params), findRole(policy, { role: params.candidate })];
    const items = (role.selectors ?? []).map((selector) => {
      const checks = requirementsOf(selector).map((requirement) => checkRequirement(candidate.labels, requirement));
      const requirements = checks.map((each) => ({ holds: each.holds, text: explainCheck(each) }));
      return { matches: checks.every(({ holds }) => holds), requirements };
    });
    const chains = role === candidate ? [] : policy.chains(role, candidate).chains;
    return { verdict: verdictOn(role, candidate, chains), chains, items };
  },
});
