/** Who may make at least one request of a set. */
import type { EffectiveRule } from "./aggregation.ts";
import { getOrCreate, memoize } from "./collections.ts";
import type { Role } from "./model.ts";
import { allNamed } from "./named-subjects.ts";
import type { Policy } from "./policy.ts";
import { RequestSet } from "./request-set.ts";
import { matchesGroup } from "./rule.ts";
import type { Match } from "./traversal.ts";
import type { AllowedSubject } from "./who-can.ts";

const NO_RULES: readonly EffectiveRule[] = [];

/** Gives a role's rules that allow a request of the set when the role is bound in a namespace or, without one, cluster-wide. */
export function rulesWithin(
  policy: Policy,
  set: RequestSet,
): (role: Role, namespace: string | undefined) => readonly EffectiveRule[] {
  const [everywhere, local] = [new Map<Role, readonly EffectiveRule[]>(), new Map<Role, readonly EffectiveRule[]>()];
  const allowing = (rules: readonly EffectiveRule[], namespace: string | undefined): readonly EffectiveRule[] =>
    rules.some(({ rule }) => set.mayMeet(rule))
      ? rules.filter(({ rule }) => !set.allowedBy(rule, namespace).next().done)
      : NO_RULES;
  // Only where names meet a request for the Namespace itself does one namespace differ from another.
  const namesNamespace = memoize((rules: readonly EffectiveRule[]) =>
    rules.some(
      ({ rule }) =>
        Boolean(set.patterns.names ?? rule.resourceNames?.length) &&
        set.mayMeet(rule) &&
        matchesGroup(rule, "") &&
        Boolean(rule.resources?.some((name) => /^(?:\*|namespaces)(?:$|\/)/.test(name))),
    ),
  );
  return (role, namespace) => {
    if (namespace !== undefined && !set.hasNamespace(namespace)) return NO_RULES;
    const rules = policy.rulesOf(role);
    // A Role is seldom bound twice, and a ClusterRole thousands of times.
    if (role.kind === "Role" || (namespace !== undefined && namesNamespace(rules))) return allowing(rules, namespace);
    return getOrCreate(namespace === undefined ? everywhere : local, role, () => allowing(rules, namespace));
  };
}

/** The subjects as bindings name them, each with all the bindings and rules that allow some request of the set. */
export function whoCanAny(policy: Policy, set: RequestSet): AllowedSubject[] {
  const within = rulesWithin(policy, set);
  const allowed: AllowedSubject[] = [];
  for (const { subject, subjectBindings } of allNamed(policy)) {
    let matches: Match[] | undefined;
    for (const holding of subjectBindings) {
      const rules = holding.role ? within(holding.role, holding.binding.namespace) : NO_RULES;
      if (rules.length > 0) (matches ??= []).push({ holding, rules });
    }
    if (matches) allowed.push({ subject, matches });
  }
  return allowed;
}
