import { expect, test } from "vitest";
import { findingsIn, testRule } from "../../testing/lint.ts";
import { aggregate, documents, feeder } from "../examples.ts";
import { selectorNearMiss } from "./selector-near-miss.ts";

testRule(selectorNearMiss, { finds: "warning on janitor", fixes: true }, [
  [
    "a typo in a label for view is found",
    feeder("r", 'rbac.authorization.k8s.io/agregate-to-view: "true"'),
    ["warning"],
  ],
  [
    "a selector that takes roles narrows on purpose",
    documents(aggregate("name: a", ["x: p, z: q"]), feeder("both", "x: p, z: q"), feeder("one", "x: p")),
    [],
  ],
]);

const ALL = 'apiGroups: ["*"], resources: ["*"], verbs: ["*"]';
const [VIEWER, SHOP] = ['shop.example/aggregate-to-viewer: "true"', "app.kubernetes.io/part-of: shop"];
const splitOf = (selector, ...feeders) =>
  findingsIn(documents(aggregate("name: a", [selector]), ...feeders), selectorNearMiss).map(
    ({ fix }) => fix?.edits[0].values,
  );

test.each([
  [VIEWER, SHOP, undefined],
  [VIEWER, 'managed: "true"', undefined],
  ['read: "true"', "team: shop", undefined],
  ['read: "true"', 'managed: "true"', ALL],
])("a selector for %s is not split to take a role that has only %s", (wanted, other, rule) => {
  expect(splitOf(`${wanted}, ${other}`, feeder("meant", wanted), feeder("other", other, rule))).toEqual([undefined]);
});

test("each part of a split selector keeps the qualifier", () => {
  const feeders = [feeder("r", 'read: "true", team: a'), feeder("w", 'write: "true", team: a'), feeder("t", "team: a")];
  expect(splitOf('read: "true", write: "true", team: a', ...feeders)).toEqual([
    [{ matchLabels: { read: "true", team: "a" } }, { matchLabels: { write: "true", team: "a" } }],
  ]);
});
