/** Bindings by one kind of key. An index names no Role, so it outlives every change but one to its own bindings. */
import { append } from "./collections.ts";
import type { Binding } from "./model.ts";

export interface Difference {
  readonly added: readonly Binding[];
  readonly removed: ReadonlySet<Binding>;
}

/** How entries are filed: `file` calls `put` for each entry that a binding gives. */
export interface Filing<Key, Entry> {
  file(binding: Binding, put: (key: Key, entry: Entry) => void): void;
  bindingOf(entry: Entry): Binding;
}

export type Index<Key, Entry> = ReadonlyMap<Key, readonly Entry[]>;

export function indexOf<Key, Entry>(bindings: readonly Binding[], filing: Filing<Key, Entry>): Map<Key, Entry[]> {
  const index = new Map<Key, Entry[]>();
  const put = (key: Key, entry: Entry): void => append(index, key, entry);
  for (const binding of bindings) filing.file(binding, put);
  return index;
}

/** The lists that the difference leaves alone stay the same objects, so that what was worked out from them still holds. */
export function patched<Key, Entry>(
  base: Index<Key, Entry>,
  { added, removed }: Difference,
  filing: Filing<Key, Entry>,
): Index<Key, Entry> {
  const fresh = indexOf(added, filing);
  const touched = new Set([...fresh.keys(), ...indexOf([...removed], filing).keys()]);
  if (touched.size === 0) return base;
  const index = new Map(base);
  for (const key of touched) {
    const kept = base.get(key)?.filter((entry) => !removed.has(filing.bindingOf(entry))) ?? [];
    const entries = kept.concat(fresh.get(key) ?? []);
    if (entries.length > 0) index.set(key, entries);
    else index.delete(key);
  }
  return index;
}

/** Quick where most bindings have kept their places, as they do under a watch. */
export function differenceOf(before: readonly Binding[], after: readonly Binding[]): Difference {
  const removed = new Set<Binding>();
  const arrived: Binding[] = [];
  let [from, to] = [0, 0];
  while (from < before.length || to < after.length) {
    const old = before[from];
    const now = after[to];
    // A deletion moves all that follows up by one.
    const isDeletion = old !== undefined && old !== now && (now === undefined || before[from + 1] === now);
    if (old !== now && old) removed.add(old);
    if (old !== now && now && !isDeletion) arrived.push(now);
    from++;
    if (!isDeletion) to++;
  }
  return { added: arrived.filter((binding) => !removed.delete(binding)), removed };
}

function byKey<Key>(keyOf: (binding: Binding) => Key): Filing<Key, Binding> {
  return { file: (binding, put) => put(keyOf(binding), binding), bindingOf: (binding) => binding };
}

export const BY_NAMESPACE = byKey(({ namespace }) => namespace);

/** Bindings to Roles are under `undefined`. */
export const BY_CLUSTER_ROLE = byKey(({ roleRef }) => (roleRef.kind === "ClusterRole" ? roleRef.name : undefined));
