import type { Filing } from "./binding-index.ts";
import { userNameOf } from "./identity.ts";
import type { Binding, Role, Subject } from "./model.ts";

/** One subject of one binding. */
export interface Mention {
  readonly subject: Subject;
  readonly binding: Binding;
}

/** `role` is absent when the binding names a role that is not there. */
export interface Holding extends Mention {
  readonly role: Role | undefined;
}

/** Holdings by the namespace of their binding; those of ClusterRoleBindings are under `undefined`. */
export type HoldingsByScope = ReadonlyMap<string | undefined, readonly Holding[]>;

function byName(groups: boolean): Filing<string, Mention> {
  return {
    file(binding, put) {
      for (const subject of binding.subjects)
        if ((subject.kind === "Group") === groups) put(userNameOf(subject), { subject, binding });
    },
    bindingOf: ({ binding }) => binding,
  };
}

export const BY_USER = byName(false);
export const BY_GROUP = byName(true);

export function holdingsFrom(
  mentions: readonly Mention[],
  roleOf: (binding: Binding) => Role | undefined,
): HoldingsByScope {
  const scopes = new Map<string | undefined, Holding[]>();
  for (const { subject, binding } of mentions) {
    const holdings = scopes.get(binding.namespace);
    const last = holdings?.at(-1);
    if (last?.binding === binding && last.subject.kind === subject.kind) continue;
    const holding = { subject, binding, role: roleOf(binding) };
    if (holdings) holdings.push(holding);
    else scopes.set(binding.namespace, [holding]);
  }
  return scopes;
}
