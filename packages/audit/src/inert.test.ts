import { expect, test } from "vitest";
import { hasSameRisks } from "./inert.ts";
import { aggregated, binding, overDefaults, role, rule } from "./testing/audit.ts";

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
