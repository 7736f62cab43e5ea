/** A list as its difference from an earlier one, so that a change of one object sends one object to another thread. */

export interface ListDelta {
  /** How many items at each end are as before. */
  readonly start: number;
  readonly end: number;
  /** For each item between them, its place in the earlier list, or `FRESH` for the next of those that are sent along. */
  readonly middle: Int32Array;
}

const FRESH = -1;

/** Adds the items that the earlier list lacks to `fresh`. */
export function deltaOf(before: readonly unknown[], after: readonly unknown[], fresh: unknown[]): ListDelta {
  const shared = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shared && before[start] === after[start]) start++;
  while (start + end < shared && before[before.length - 1 - end] === after[after.length - 1 - end]) end++;
  const places = new Map<unknown, number>();
  for (let at = start; at < before.length - end; at++) places.set(before[at], at);
  const middle = new Int32Array(after.length - start - end);
  for (let at = 0; at < middle.length; at++)
    if ((middle[at] = places.get(after[start + at]) ?? FRESH) === FRESH) fresh.push(after[start + at]);
  return { start, end, middle };
}

/** `fresh` gives the items in the order in which `deltaOf` added them. */
export function applyDelta(
  before: readonly unknown[],
  { start, end, middle }: ListDelta,
  fresh: Iterator<unknown, undefined>,
): readonly unknown[] {
  if (start === before.length && middle.length === 0) return before;
  return before.slice(0, start).concat(
    Array.from(middle, (place) => (place === FRESH ? fresh.next().value : before[place])),
    before.slice(before.length - end),
  );
}
