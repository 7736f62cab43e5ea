import { groupBy } from "./collections.ts";
import { formatRef } from "./format.ts";
import type { Binding, Snapshot } from "./model.ts";
import { keyOf, roleRefOf } from "./refs.ts";

/** A role that several roots define differently stands once for each. A binding to its name may give any of them. */
export function withVariantsBound(snapshot: Snapshot): Snapshot {
  const variants = groupBy(
    snapshot.roles.filter(({ variantOf }) => variantOf !== undefined),
    ({ kind, namespace, variantOf = "" }) => keyOf({ kind, namespace, name: variantOf }),
  );
  if (variants.size === 0) return snapshot;
  const present = new Set(snapshot.bindings.map(keyOf));
  const copies = snapshot.bindings.flatMap((binding) =>
    (variants.get(keyOf(roleRefOf(binding))) ?? []).map(({ kind, name, variantOf = "" }): Binding => ({
      ...binding,
      name: `${binding.name} to${name.slice(variantOf.length)}`,
      roleRef: { kind, name },
      builtIn: undefined,
      derivedFrom: formatRef(binding),
    })),
  );
  return { ...snapshot, bindings: [...snapshot.bindings, ...copies.filter((copy) => !present.has(keyOf(copy)))] };
}
