import fc from "fast-check";
import { expect, test } from "vitest";
import { applyDelta, deltaOf } from "./list-delta.ts";

test("a delta gives the later list, and sends only what the earlier one lacks", () => {
  const lists = fc.uniqueArray(fc.nat(8));
  fc.assert(
    fc.property(lists, lists, (before, after) => {
      const fresh = [];
      expect(applyDelta(before, deltaOf(before, after, fresh), fresh.values())).toEqual(after);
      expect(fresh).toEqual(after.filter((item) => !before.includes(item)));
    }),
  );
});
