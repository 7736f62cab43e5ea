import { shortHash } from "./collections.ts";
import { compact } from "./covers.ts";
import type { PolicyRule, RbacObject, Subject } from "./model.ts";
import type { Policy } from "./policy.ts";
import { keyOf } from "./refs.ts";
import { ruleKey } from "./rule.ts";

/** Rules by namespace. Those for the whole cluster are under `undefined`. */
export type RulesByScope = ReadonlyMap<string | undefined, readonly PolicyRule[]>;

/**
 * A role and a binding for each scope that give the subject these rules. The names end in a hash of subject and rules, so
 * they replace nothing: neither an unread role, nor one that was generated earlier for other rules.
 */
export function generateRoles(policy: Policy, subject: Subject, wanted: RulesByScope, purpose: string): RbacObject[] {
  const stem = `${
    subject.name
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "-")
      .replace(/^-|-$/g, "") || "subject"
  }-${purpose}`;
  return [...wanted].flatMap(([namespace, rules]): RbacObject[] => {
    if (rules.length === 0) return [];
    const isFree = (name: string): boolean => !policy.role(name, namespace) && !policy.binding({ name, namespace });
    const base = `${stem}-${shortHash(keyOf(subject) + rules.map(ruleKey).join())}`;
    let name = base;
    for (let copy = 2; !isFree(name); copy++) name = `${base}-${copy}`;
    const kind = namespace === undefined ? "ClusterRole" : "Role";
    return [
      { kind, name, namespace, rules: compact(rules) },
      { kind: `${kind}Binding`, name, namespace, roleRef: { kind, name }, subjects: [subject] },
    ];
  });
}
