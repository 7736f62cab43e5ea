import { compareText, ensure, memoize } from "./collections.ts";
import type { Binding, Subject } from "./model.ts";
import type { Policy } from "./policy.ts";
import type { Holding } from "./subject-index.ts";

/** A subject as bindings name it: an account and the User of its name are two. */
export interface Named {
  readonly subject: Subject;
  /** One for each binding, in the order of the bindings. */
  readonly holdings: readonly Holding[];
}

function inKeyOrder<Value>(map: ReadonlyMap<string, Value>): Value[] {
  return [...map.keys()].sort(compareText).map((key) => map.get(key) as Value);
}

/** Ordered by kind, namespace and name. The maps are nested so that no key has to be built. */
export function namedBy(policy: Policy, bindings: readonly Binding[]): Named[] {
  type ByName = Map<string, { subject: Subject; holdings: Holding[] }>;
  const byKind = new Map<string, Map<string, ByName>>();
  for (const binding of bindings) {
    const role = policy.roleOf(binding);
    for (const subject of binding.subjects) {
      const byNamespace = ensure(byKind, subject.kind, () => new Map<string, ByName>());
      const byName = ensure(byNamespace, subject.namespace ?? "", (): ByName => new Map());
      const { holdings } = ensure(byName, subject.name, () => ({ subject, holdings: [] }));
      if (holdings.at(-1)?.binding !== binding) holdings.push({ subject, binding, role });
    }
  }
  return inKeyOrder(byKind).flatMap(inKeyOrder).flatMap(inKeyOrder);
}

/** Everyone whom any binding names, each with the ClusterRoleBindings first. */
export const allNamed = memoize((policy: Policy): readonly Named[] =>
  namedBy(policy, [
    ...policy.bindingsIn(undefined),
    ...policy.snapshot.bindings.filter(({ namespace }) => namespace !== undefined),
  ]),
);
