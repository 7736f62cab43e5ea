/** The roles that allow something on a custom resource, and their holders. A cluster has thousands of such resources. */
import {
  allowsSomeName,
  append,
  canonicalSubject,
  keyOf,
  memoize,
  type Policy,
  type PolicyRule,
  type Role,
  type Subject,
  unique,
} from "@rolegraph/rbac";
import { isDefaultBinding } from "../default-policy.ts";
import { isCustomGroup, targetOf } from "./installations.ts";

const rulesByGroup = memoize((policy: Policy) => {
  const found = new Map<string, { readonly role: Role; readonly rule: PolicyRule }[]>();
  for (const role of policy.snapshot.roles)
    for (const { rule } of policy.rulesOf(role))
      for (const group of rule.apiGroups ?? [])
        if (group === "*" || isCustomGroup(policy, group)) append(found, group, { role, rule });
  return found;
});

/** `name` is RESOURCE.GROUP or RESOURCE.GROUP/SUBRESOURCE. `by` tells how the role's rule spells the group. */
export function rolesAllowing(policy: Policy, verbs: readonly string[], name: string, by: "name" | "wildcard"): Role[] {
  const target = targetOf(name);
  const requests = verbs.map((verb) => ({ verb, ...target }));
  const rules = rulesByGroup(policy.withoutBindings).get(by === "name" ? target.group : "*") ?? [];
  return unique(rules.flatMap(({ role, rule }) => (requests.some((each) => allowsSomeName(rule, each)) ? role : [])));
}

/** By key, without those whom Kubernetes itself binds. */
export const holdersIn = memoize((policy: Policy) =>
  memoize((role: Role): ReadonlyMap<string, Subject> => {
    const holders = new Map<string, Subject>();
    for (const binding of policy.bindingsTo(role))
      for (const named of binding.subjects) {
        const subject = canonicalSubject(named);
        if (!isDefaultBinding(policy, { binding, subject: named, role })) holders.set(keyOf(subject), subject);
      }
    return holders;
  }),
);
