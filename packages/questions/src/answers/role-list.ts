import { compareRefs, memoize, qualifiedName, type Gap, type Policy, type Role } from "@rolegraph/rbac";
import type * as z from "zod/mini";
import { pageOf } from "../page.ts";
import { filtering, flag } from "../params/common.ts";
import { question, ROLE_LISTS, type Call } from "../question.ts";
import type { Schemas } from "../schemas.ts";
import { matcher } from "../text-filter.ts";

/** Enough about a role to show it in a list or a graph. */
export type RoleSummary = z.output<Schemas["roleSummary"]>;

export function roleSummaryOf(policy: Policy, role: Role): RoleSummary {
  const { kind, name, namespace, selectors, builtIn = false } = role;
  const [ruleCount, feederCount] = [policy.rulesOf(role).length, policy.graph.feedersOf(role).length];
  return { kind, name, namespace, aggregated: selectors !== undefined, builtIn, ruleCount, feederCount };
}

/** Aggregated roles first, then the user's own, then the built-in ones. */
export const rolesInOrder = memoize((policy: Policy): readonly Role[] => {
  const rank = (role: Role): number => (role.selectors ? 0 : role.builtIn ? 2 : 1);
  return policy.snapshot.roles.toSorted((a, b) => rank(a) - rank(b) || compareRefs(a, b));
});

export const roleList = question({
  summary: "Roles by name, without their rules.",
  params: { clusterOnly: flag },
  refinements: { hideBuiltIn: flag, ...filtering },
  meanings: { clusterOnly: "Leaves out Roles." },
  cost: "quick",
  dependsOn: {
    lists: ROLE_LISTS,
    isAffectedBy: ({ resource }: Gap, { params }: Call<{ clusterOnly?: boolean }>) =>
      resource === "clusterroles" || !params.clusterOnly,
  },
  warmUp: () => ({ limit: 1 }),
  answer: (t) => t.object({ ...t.page(t.roleSummary), builtIn: t.number }),
  handler({ policy }, { q, hideBuiltIn, clusterOnly, ...page }) {
    const matches = matcher(q);
    const found = rolesInOrder(policy).filter(
      (role) => !(clusterOnly && role.kind === "Role") && matches(qualifiedName(role)),
    );
    // view, edit and admin stay: they are where everyone else's roles end up.
    const own = found.filter((role) => !role.builtIn || role.selectors);
    const shown = pageOf(hideBuiltIn ? own : found, page, (role) => roleSummaryOf(policy, role));
    return { ...shown, builtIn: found.length - own.length };
  },
});
