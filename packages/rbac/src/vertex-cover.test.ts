import fc from "fast-check";
import { expect, test } from "vitest";
import { smallestCover } from "./vertex-cover.ts";

test("the cover touches every edge, and no smaller one does, nor one as small with more left vertices", () => {
  const graphs = fc.array(fc.uniqueArray(fc.nat(5), { minLength: 1, maxLength: 3 }), { maxLength: 6 });
  fc.assert(
    fc.property(graphs, (lists) => {
      const { left, right } = smallestCover(new Map(lists.entries()));
      expect(lists.every((ends, at) => left.includes(at) || ends.every((end) => right.includes(end)))).toBe(true);
      const covers = Array.from({ length: 2 ** lists.length }, (_, chosen) => {
        const rest = lists.filter((__, at) => !(chosen & (1 << at)));
        return [lists.length - rest.length + new Set(rest.flat()).size, lists.length - rest.length];
      });
      expect([left.length + right.length, left.length]).toEqual(covers.sort((a, b) => a[0] - b[0] || b[1] - a[1])[0]);
    }),
    { numRuns: 500 },
  );
});
