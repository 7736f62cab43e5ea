import { expect, test } from "vitest";
import { aggregated, binding, role, rule } from "../../../rbac/src/testing/build.ts";
import { overDefaults } from "../testing/audit.ts";
import { hasSameRisks } from "./risk-neutral-change.ts";

const labels = { "rbac.authorization.k8s.io/aggregate-to-edit": "true" };
const custom = rule("get", "x.test", "things");

test.each([
  ["a feeder for custom resources", [], role("new", [custom], { labels }), true],
  ["a feeder for Secrets", [], role("new", [rule("get", "core", "secrets")], { labels }), false],
  ["a wildcard", [], role("new", [rule("*", "x.test", "things")], { labels }), false],
  ["a role that was missing", [binding("b", "new", "ann")], role("new", [custom]), false],
  [
    "a first feeder",
    [aggregated("a", { to: "a" }, { rules: [rule("get", "core", "secrets")] })],
    role("new", [custom], { labels: { to: "a" } }),
    false,
  ],
  ["a binding", [], binding("b", "view", "ann"), false],
])("%s", (_, objects, added, same) => {
  expect(hasSameRisks(overDefaults(objects), overDefaults([...objects, added]))).toBe(same);
});
