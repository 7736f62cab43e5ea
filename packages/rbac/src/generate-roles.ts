import { compact } from "./covers.ts";
import type { PolicyRule, RbacObject, Subject } from "./model.ts";
import type { Policy } from "./policy.ts";

/** Rules by namespace. Those for the whole cluster are under `undefined`. */
export type RulesByScope = ReadonlyMap<string | undefined, readonly PolicyRule[]>;

/** A role and a binding for each scope that give the subject these rules, under names that replace nothing. */
export function generateRoles(
  policy: Policy,
  subject: Subject,
  wanted: RulesByScope,
  purpose: string,
  taken = new Set<string>(),
): RbacObject[] {
  const stem = `${
    subject.name
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "-")
      .replace(/^-|-$/g, "") || "subject"
  }-${purpose}`;
  return [...wanted].flatMap(([namespace, rules]): RbacObject[] => {
    if (rules.length === 0) return [];
    const isFree = (name: string): boolean =>
      !policy.role(name, namespace) && !policy.binding({ name, namespace }) && !taken.has(`${namespace ?? ""}/${name}`);
    let name = stem;
    for (let copy = 2; !isFree(name); copy++) name = `${stem}-${copy}`;
    taken.add(`${namespace ?? ""}/${name}`);
    const kind = namespace === undefined ? "ClusterRole" : "Role";
    return [
      { kind, name, namespace, rules: compact(rules) },
      { kind: `${kind}Binding`, name, namespace, roleRef: { kind, name }, subjects: [subject] },
    ];
  });
}
