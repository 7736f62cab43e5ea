import { append, ensure } from "./collections.ts";
import { userNameOf } from "./identity.ts";
import type { Binding, Role, Subject } from "./model.ts";

/** One subject of one binding. `role` is absent when the binding names a role that is not there. */
export interface Holding {
  readonly subject: Subject;
  readonly binding: Binding;
  readonly role: Role | undefined;
}

/** Holdings by the namespace of their binding; those of ClusterRoleBindings are under `undefined`. */
export type HoldingsByScope = ReadonlyMap<string | undefined, readonly Holding[]>;

type Scopes = Map<string | undefined, Holding[]>;

export interface SubjectIndex {
  readonly users: ReadonlyMap<string, HoldingsByScope>;
  readonly groups: ReadonlyMap<string, HoldingsByScope>;
}

const EMPTY: SubjectIndex = { users: new Map(), groups: new Map() };

/** `base` without the holdings of `removed`, and with those of `added`. Subjects that neither names are shared with it. */
export function indexSubjects(
  added: readonly Binding[],
  roleOf: (binding: Binding) => Role | undefined,
  base = EMPTY,
  removed: ReadonlySet<Binding> = new Set(),
): SubjectIndex {
  const touched = { users: new Map<string, Scopes>(), groups: new Map<string, Scopes>() };
  const scopesOf = (subject: Subject): Scopes => {
    const [side, name] = [subject.kind === "Group" ? "groups" : "users", userNameOf(subject)] as const;
    return ensure(touched[side], name, () => {
      const scopes: Scopes = new Map();
      for (const holdings of base[side].get(name)?.values() ?? []) {
        for (const holding of holdings)
          if (!removed.has(holding.binding)) append(scopes, holding.binding.namespace, holding);
      }
      return scopes;
    });
  };
  for (const { subjects } of removed) subjects.forEach(scopesOf);
  for (const binding of added) {
    const role = roleOf(binding);
    for (const subject of binding.subjects) {
      const scopes = scopesOf(subject);
      const last = scopes.get(binding.namespace)?.at(-1);
      const repeated = last?.binding === binding && last.subject.kind === subject.kind;
      if (!repeated) append(scopes, binding.namespace, { subject, binding, role });
    }
  }
  if (base === EMPTY) return touched;
  const merged = (side: keyof SubjectIndex): Map<string, HoldingsByScope> => {
    const all = new Map(base[side]);
    for (const [name, scopes] of touched[side]) {
      if (scopes.size > 0) all.set(name, scopes);
      else all.delete(name);
    }
    return all;
  };
  return { users: merged("users"), groups: merged("groups") };
}
