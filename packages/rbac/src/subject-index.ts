import type { IndexDefinition } from "./binding-index.ts";
import { userNameOf } from "./identity.ts";
import type { Binding, Role, Subject } from "./model.ts";

/** One subject of one binding. */
export interface BindingSubject {
  readonly subject: Subject;
  readonly binding: Binding;
}

/** `role` is absent when the binding names a role that is not there. */
export interface SubjectBinding extends BindingSubject {
  readonly role: Role | undefined;
}

/** A subject's bindings by namespace. ClusterRoleBindings are under `undefined`. */
export type BindingsByScope = ReadonlyMap<string | undefined, readonly SubjectBinding[]>;

function byName(groups: boolean): IndexDefinition<string, BindingSubject> {
  return {
    addEntries(binding, put) {
      for (const subject of binding.subjects)
        if ((subject.kind === "Group") === groups) put(userNameOf(subject), { subject, binding });
    },
    bindingOf: ({ binding }) => binding,
  };
}

export const BY_USER = byName(false);
export const BY_GROUP = byName(true);

export function resolveRoles(
  bindingSubjects: readonly BindingSubject[],
  roleOf: (binding: Binding) => Role | undefined,
): BindingsByScope {
  const scopes = new Map<string | undefined, SubjectBinding[]>();
  for (const { subject, binding } of bindingSubjects) {
    const subjectBindings = scopes.get(binding.namespace);
    const last = subjectBindings?.at(-1);
    if (last?.binding === binding && last.subject.kind === subject.kind) continue;
    const subjectBinding = { subject, binding, role: roleOf(binding) };
    if (subjectBindings) subjectBindings.push(subjectBinding);
    else scopes.set(binding.namespace, [subjectBinding]);
  }
  return scopes;
}
