import { compareText, getOrCreate, memoize } from "./collections.ts";
import type { Binding, Subject } from "./model.ts";
import type { Policy } from "./policy.ts";
import type { SubjectBinding } from "./subject-index.ts";

/** A subject as named in bindings. A ServiceAccount and the User of the same name are two subjects. */
export interface NamedSubject {
  readonly subject: Subject;
  /** One for each binding, in the order of the bindings. */
  readonly subjectBindings: readonly SubjectBinding[];
}

function inKeyOrder<Value>(map: ReadonlyMap<string, Value>): Value[] {
  return [...map.keys()].sort(compareText).map((key) => map.get(key) as Value);
}

/** Ordered by kind, namespace and name. The maps are nested so that no key has to be built. */
export function namedBy(policy: Policy, bindings: readonly Binding[]): NamedSubject[] {
  type ByName = Map<string, { subject: Subject; subjectBindings: SubjectBinding[] }>;
  const byKind = new Map<string, Map<string, ByName>>();
  for (const binding of bindings) {
    const role = policy.roleOf(binding);
    for (const subject of binding.subjects) {
      const byNamespace = getOrCreate(byKind, subject.kind, () => new Map<string, ByName>());
      const byName = getOrCreate(byNamespace, subject.namespace ?? "", (): ByName => new Map());
      const { subjectBindings } = getOrCreate(byName, subject.name, () => ({ subject, subjectBindings: [] }));
      if (subjectBindings.at(-1)?.binding !== binding) subjectBindings.push({ subject, binding, role });
    }
  }
  return inKeyOrder(byKind).flatMap(inKeyOrder).flatMap(inKeyOrder);
}

/** Everyone whom any binding names, each with the ClusterRoleBindings first. */
export const allNamed = memoize((policy: Policy): readonly NamedSubject[] =>
  namedBy(policy, [
    ...policy.bindingsIn(undefined),
    ...policy.snapshot.bindings.filter(({ namespace }) => namespace !== undefined),
  ]),
);
