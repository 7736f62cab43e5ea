/** Who may make at least one request of a set. */
import type { EffectiveRule } from "./aggregation.ts";
import type { PolicyRule, Role, Subject } from "./model.ts";
import { allNamed, namedBy } from "./named-subjects.ts";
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
  const allowing = (role: Role, namespace: string | undefined): readonly EffectiveRule[] => {
    // A plain role's own list spares looking up its effective rules, which few roles need.
    if (!role.selectors && !role.rules.some((rule) => set.mayMeet(rule))) return NO_RULES;
    return policy.rulesOf(role).filter(({ rule }) => set.isMetBy(rule, namespace));
  };
  // Only where names meet a request for the Namespace itself does one namespace differ from another.
  const namesNamespace = (rule: PolicyRule): boolean =>
    Boolean(set.patterns.names ?? rule.resourceNames?.length) &&
    set.mayMeet(rule) &&
    matchesGroup(rule, "") &&
    Boolean(rule.resources?.some((name) => /^(?:\*|namespaces)(?:$|\/)/.test(name)));
  return (role, namespace) => {
    if (namespace !== undefined && !set.hasNamespace(namespace)) return NO_RULES;
    // A Role is seldom bound twice, and a ClusterRole thousands of times.
    if (role.kind === "Role") return allowing(role, namespace);
    const known = namespace === undefined ? everywhere : local;
    let rules = known.get(role);
    if (rules) return rules;
    rules = allowing(role, namespace);
    if (namespace === undefined || !policy.rulesOf(role).some(({ rule }) => namesNamespace(rule)))
      known.set(role, rules);
    return rules;
  };
}

/** The subjects as bindings name them, but for those in `except`, each with all the bindings and rules that allow some request of the set. */
export function whoCanAny(policy: Policy, set: RequestSet, except: (subject: Subject) => boolean): AllowedSubject[] {
  const within = rulesWithin(policy, set);
  const named = set.patterns.namespaces
    ? namedBy(
        policy,
        set.scopes().flatMap((scope) => policy.bindingsIn(scope)),
      )
    : allNamed(policy);
  const allowed: AllowedSubject[] = [];
  for (const { subject, subjectBindings } of named) {
    let matches: Match[] | undefined;
    if (except(subject)) continue;
    for (const subjectBinding of subjectBindings) {
      const rules = subjectBinding.role ? within(subjectBinding.role, subjectBinding.binding.namespace) : NO_RULES;
      if (rules.length > 0) (matches ??= []).push({ subjectBinding, rules });
    }
    if (matches) allowed.push({ subject, matches });
  }
  return allowed;
}
