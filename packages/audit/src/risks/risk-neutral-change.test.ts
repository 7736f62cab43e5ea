import { aggregated, binding, role, rule } from "../../../rbac/src/testing/build.ts";
import { expect, test } from "vitest";
import { overDefaults } from "../testing/audit.ts";
import { CAPABILITY_RULES } from "./capability-rules.ts";
import { hasSameRisks } from "./risk-neutral-change.ts";
import { ALIKE_REQUESTS, permission, ScopedPermissions } from "./scoped-permissions.ts";

const labels = { "rbac.authorization.k8s.io/aggregate-to-edit": "true" };
const custom = rule("get", "x.test", "things");

test.each([
  ["a feeder for custom resources", [], role("new", [custom], { labels }), true],
  ["a feeder for Secrets", [], role("new", [rule("get", "core", "secrets")], { labels }), false],
  ["a feeder for ConfigMaps' readers", [], role("new", [rule("get", "core", "configmaps")], { labels }), true],
  [
    "a feeder for a custom group that a risk rule watches",
    [],
    role("new", [rule("use", "security.openshift.io", "securitycontextconstraints")], { labels }),
    false,
  ],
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

test("a new risk rule about a custom API group is taken into account by itself", () => {
  const [before, after] = [overDefaults([]), overDefaults([role("new", [custom], { labels })])];
  const readsThings = { permissions: permission("get", "x.test", "things") };
  expect(hasSameRisks(before, after, [...CAPABILITY_RULES, readsThings])).toBe(false);
});

test.each(CAPABILITY_RULES)("$name declares every permission that it asks about", (riskRule) => {
  const asked = [];
  const policy = overDefaults([]);
  // Each permission in turn is withheld, which leads the rule down its other branches.
  for (let withheld = 0; withheld < 6; withheld++) {
    let calls = 0;
    const held = (wanted) => (asked.push(wanted), ++calls === withheld ? undefined : { matches: [] });
    riskRule.steps(Object.assign(new ScopedPermissions(policy, [], undefined), { held, heldForNames: held }));
  }
  expect(asked.flat().filter((request) => !riskRule.permissions.includes(request))).toEqual([]);
  // Roles are sorted into classes by these lists, so a permission must hold each whole or not at all.
  const isWhole = (wanted) =>
    wanted.every((request) => ALIKE_REQUESTS.get(request)?.every((each) => wanted.includes(each)));
  expect(asked.filter((wanted) => !isWhole(wanted))).toEqual([]);
});
