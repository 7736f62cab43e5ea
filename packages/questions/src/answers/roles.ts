import { plainRulesOf, refOf } from "@rolegraph/rbac";
import { rulesFocus } from "../focus.ts";
import { findRole } from "../lookup.ts";
import { pageOf } from "../page.ts";
import { optional, paging } from "../params/common.ts";
import { question, ROLE_LISTS } from "../question.ts";
import { affectsRole } from "../unread.ts";
import { rolesInOrder } from "./role-list.ts";

export const roles = question({
  summary: "Every role, or one, with its effective rules and the names of its direct feeders.",
  params: { role: optional, namespace: optional },
  refinements: paging,
  cost: "quick",
  dependsOn: {
    lists: ROLE_LISTS,
    isAffectedBy: affectsRole,
    focus: (policy, { role, namespace }) => (role === undefined ? undefined : rulesFocus(policy, { role, namespace })),
  },
  answer(t) {
    const matchExpressions = t.optional(t.list(t.requirement));
    const selectors = t.optional(t.list(t.object({ matchLabels: t.labels, matchExpressions })));
    const metadata = { labels: t.labels, builtIn: t.boolean, derivedFrom: t.maybeText, source: t.source };
    return t.object(t.page(t.object({ ...t.roleRef.shape, rules: t.rules, feeders: t.texts, selectors, ...metadata })));
  },
  handler({ policy }, { role: name, namespace, ...page }) {
    const chosen = name === undefined ? rolesInOrder(policy) : [findRole(policy, { role: name, namespace })];
    return pageOf(chosen, page, (role) => {
      const { selectors, labels, builtIn = false, derivedFrom, source } = role;
      const rules = plainRulesOf(policy, role);
      const feeders = policy.graph.feedersOf(role).map((feeder) => feeder.name);
      return { ...refOf(role), rules, feeders, selectors, labels, builtIn, derivedFrom, source };
    });
  },
});
