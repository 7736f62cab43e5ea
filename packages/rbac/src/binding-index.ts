/** Bindings by one kind of key. An index names no Role, so it outlives every change but one to its own bindings. */
import { append } from "./collections.ts";
import type { Binding } from "./model.ts";

const NONE: readonly never[] = [];

interface Difference {
  readonly added: readonly Binding[];
  readonly removed: ReadonlySet<Binding>;
}

/** How entries are filed: `addEntries` calls `put` for each entry that a binding gives. */
export interface IndexDefinition<Key, Entry> {
  addEntries(binding: Binding, put: (key: Key, entry: Entry) => void): void;
  bindingOf(entry: Entry): Binding;
}

/** Up to this many keys, changes lie over the index that they were made to, which spares copying it. */
const MAX_OVERLAID = 500;

function entriesByKey<Key, Entry>(
  bindings: Iterable<Binding>,
  definition: IndexDefinition<Key, Entry>,
): Map<Key, Entry[]> {
  const lists = new Map<Key, Entry[]>();
  const put = (key: Key, entry: Entry): void => append(lists, key, entry);
  for (const binding of bindings) definition.addEntries(binding, put);
  return lists;
}

export class BindingIndex<Key, Entry> {
  private constructor(
    private readonly definition: IndexDefinition<Key, Entry>,
    private readonly base: ReadonlyMap<Key, readonly Entry[]>,
    private readonly changed?: typeof base,
  ) {}

  static of<Key, Entry>(
    bindings: readonly Binding[],
    definition: IndexDefinition<Key, Entry>,
  ): BindingIndex<Key, Entry> {
    return new BindingIndex(definition, entriesByKey(bindings, definition));
  }

  get(key: Key): readonly Entry[] {
    return this.changed?.get(key) ?? this.base.get(key) ?? NONE;
  }

  /**
   * As the index of `bindings` would be, in its order too: of equal grants an answer cites the first. The lists that the
   * difference leaves alone stay the same objects, so that what was worked out from them holds.
   */
  patched({ added, removed }: Difference, bindings: readonly Binding[]): BindingIndex<Key, Entry> {
    const { definition, base } = this;
    const fresh = entriesByKey(added, definition);
    const changed = new Map(this.changed);
    const mixed: Entry[][] = [];
    for (const key of new Set([...fresh.keys(), ...entriesByKey(removed, definition).keys()])) {
      const kept = this.get(key).filter((entry) => !removed.has(definition.bindingOf(entry)));
      const entries = kept.concat(fresh.get(key) ?? []);
      if (kept.length > 0 && entries.length > kept.length) mixed.push(entries);
      changed.set(key, entries);
    }
    const places = new Map(
      mixed.flatMap((entries) => entries.map((entry) => [definition.bindingOf(entry), 0] as [Binding, number])),
    );
    if (places.size > 0) bindings.forEach((binding, place) => places.has(binding) && places.set(binding, place));
    const placeOf = (entry: Entry): number => places.get(definition.bindingOf(entry)) ?? 0;
    for (const entries of mixed) entries.sort((a, b) => placeOf(a) - placeOf(b));
    if (changed.size <= MAX_OVERLAID) return new BindingIndex(definition, base, changed);
    return new BindingIndex(
      definition,
      new Map([...new Map([...base, ...changed])].filter(([, entries]) => entries.length > 0)),
    );
  }
}

/** Quick where most objects have kept their places, as they do under a watch. */
export function differenceOf<Item extends object>(
  before: readonly Item[],
  after: readonly Item[],
): { added: Item[]; removed: Set<Item> } {
  const removed = new Set<Item>();
  const arrived: Item[] = [];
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
  return { added: arrived.filter((object) => !removed.delete(object)), removed };
}

function byKey<Key>(keyOf: (binding: Binding) => Key): IndexDefinition<Key, Binding> {
  return { addEntries: (binding, put) => put(keyOf(binding), binding), bindingOf: (binding) => binding };
}

export const BY_NAMESPACE = byKey(({ namespace }) => namespace);

/** Bindings to Roles are under `undefined`. */
export const BY_CLUSTER_ROLE = byKey(({ roleRef }) => (roleRef.kind === "ClusterRole" ? roleRef.name : undefined));
