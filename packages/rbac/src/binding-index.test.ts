import { expect, test } from "vitest";
import { BY_NAMESPACE, differenceOf, BindingIndex } from "./binding-index.ts";
import { binding } from "./testing/build.ts";

const many = Array.from({ length: 1200 }, (_, at) => binding(`n${at}/b`, "view", "ann"));

test("an index stays right over a long run of changes", () => {
  let [bindings, index] = [many, BindingIndex.of(many, BY_NAMESPACE)];
  const untouched = index.get("n1199");
  for (let round = 0; round < 10; round++) {
    const next = [...bindings.slice(100), binding(`n${round}/new`, "edit", "bob")];
    [bindings, index] = [next, index.patched(differenceOf(bindings, next), next)];
    const fresh = BindingIndex.of(next, BY_NAMESPACE);
    expect(many.map(({ namespace }) => index.get(namespace))).toEqual(
      many.map(({ namespace }) => fresh.get(namespace)),
    );
  }
  expect(index.get("n1199")).toBe(untouched);
});

test("bindings that only moved are no difference", () => {
  expect(differenceOf(many, many.toReversed())).toEqual({ added: [], removed: new Set() });
});
