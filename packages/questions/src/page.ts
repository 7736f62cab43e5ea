import { getOrCreate, memoize } from "@rolegraph/rbac";

const REMEMBERED = 6;

export interface Page<Item> {
  readonly items: readonly Item[];
  /** Of all pages together. */
  readonly total: number;
  readonly offset: number;
}

/** Only the items of the page are described, which is where the cost lies. Without a limit there is one page. */
export function pageOf<Raw, Item = Raw>(
  all: readonly Raw[],
  { offset = 0, limit = Infinity }: { offset?: number; limit?: number },
  describe = (raw: Raw): Item => raw as unknown as Item,
): Page<Item> {
  return { items: all.slice(offset, offset + limit).map(describe), total: all.length, offset };
}

/** Remembers the last few results for each key, by their parameters. Pages of one answer then share the work. */
export function remembering<Key extends object, Params, Value>(
  compute: (key: Key, params: Params) => Value,
): (key: Key, params: Params) => Value {
  const caches = memoize((_: Key) => new Map<string, Value>());
  return (key, params) => {
    const cache = caches(key);
    const value = getOrCreate(cache, JSON.stringify(params), () => compute(key, params));
    for (const oldest of [...cache.keys()].slice(0, -REMEMBERED)) cache.delete(oldest);
    return value;
  };
}
