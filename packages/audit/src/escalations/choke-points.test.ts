import { applyChange, EMPTY_SNAPSHOT, identityIn, keyOf, Policy, RBAC_GROUP } from "@rolegraph/rbac";
import fc from "fast-check";
import { expect, test } from "vitest";
import { SEED } from "../../../../e2e/support/seed.ts";
import { aggregated, binding, overDefaults, role, rule } from "../testing/audit.ts";
import { chokePointsOf } from "./choke-points.ts";
import { allPaths, pathsOf, withoutDefaultPaths } from "./paths.ts";

const pathsTo = (policy, target) => withoutDefaultPaths(allPaths(policy)).filter((path) => path.target === target);
const ranking = (objects) =>
  chokePointsOf(pathsTo(overDefaults(objects), "cluster-admin")).items.map(({ object, index, count }) => [
    object.name,
    index,
    count,
  ]);

test("a binding cuts only the paths that have no way around it", () => {
  expect(
    ranking([
      binding("root", "cluster-admin", "ops/root"),
      binding("ops/a", "edit", "ann", "bob"),
      binding("ops/b", "admin", "bob"),
    ]),
  ).toEqual([
    ["root", undefined, 3],
    ["a", undefined, 1],
  ]);
});

test("a rule that many bindings share is a choke point, where none of those is", () => {
  const runners = ["ann", "bob", "eve"].map((name) => binding(`ops/${name}`, "runner", name));
  const objects = [
    binding("root", "cluster-admin", "ops/root"),
    binding("other", "cluster-admin", "ops/other"),
    role("runner", [rule("get", "core", "pods"), rule("create", "core", "pods")]),
    ...runners,
  ];
  expect(ranking(objects)[0]).toEqual(["runner", 1, 3]);
});

test("an administrator who has lesser steps to the same end is not cut off", () => {
  const objects = [
    binding("root", "cluster-admin", "ops/root"),
    binding("ann", "cluster-admin", "ann"),
    binding("ops/ann", "edit", "ann"),
  ];
  expect(ranking(objects)).toEqual([["root", undefined, 1]]);
});

const RULES = [
  ...["pods", "serviceaccounts/token", "secrets", "serviceaccounts"].map((resource) =>
    rule("create", "core", resource),
  ),
  ...[
    rule("get", "core", "secrets"),
    rule("impersonate", "core", "users", "ann"),
    rule("impersonate", "core", "serviceaccounts", "a"),
    rule("*", "*", "*"),
  ],
  ...[
    rule("create", RBAC_GROUP, "clusterrolebindings rolebindings"),
    rule("bind", RBAC_GROUP, "clusterroles", "r0"),
    rule("update escalate", RBAC_GROUP, "clusterroles", "r1"),
  ],
];
const SUBJECTS = [
  "ann",
  "bob",
  "east/a",
  "east/b",
  "west/a",
  "Group devs",
  "Group ops",
  "Group system:serviceaccounts:west",
];
const some = (values) => fc.uniqueArray(fc.constantFrom(...values), { minLength: 1, maxLength: 2 });
const policies = fc
  .tuple(
    fc.array(some(RULES), { minLength: 4, maxLength: 4 }),
    fc.array(
      fc.tuple(
        fc.constantFrom("", "east/", "west/", "east/"),
        fc.constantFrom("r0", "r1", "r2", "r3", "fed", "cluster-admin"),
        some(SUBJECTS),
      ),
      { minLength: 3, maxLength: 7 },
    ),
  )
  .map(([rules, bindings]) => [
    ...rules.map((each, index) => role(`r${index}`, each, { labels: { feeds: String(index > 1) } })),
    aggregated("fed", { feeds: "true" }),
    ...bindings.map(([scope, name, subjects], index) => binding(`${scope}b${index}`, name, ...subjects)),
  ]);
const groups = ["devs", "ops"].map((name) => ({ kind: "Group", name, users: ["eve"] }));

test("each count is what the proposed cut really does, and no binding would do better than the first", () => {
  let counted = 0;
  fc.assert(
    fc.property(policies, fc.constantFrom("cluster-admin", "node"), (objects, target) => {
      const policy = overDefaults(objects, { groups });
      const paths = pathsTo(policy, target);
      const cutBy = (point) => {
        const after = new Policy(applyChange(policy, changeForCut(policy, point)).snapshot, policy);
        const hasWay = ({ subject }) =>
          pathsOf(after, identityIn(after, subject)).some(
            (path) => path.target === target || path.target === "cluster-admin",
          );
        return paths.filter((path) => !hasWay(path)).length;
      };
      const { items } = chokePointsOf(paths);
      for (const point of items) expect([point.action, cutBy(point)]).toEqual([point.action, point.count]);
      for (const object of objects.filter(({ roleRef }) => roleRef))
        expect(cutBy({ object })).toBeLessThanOrEqual(items[0]?.count ?? 0);
      counted += items.length;
    }),
    { seed: SEED, numRuns: 25 },
  );
  expect(counted).toBeGreaterThan(30);
});

function changeForCut(policy, { object, index }) {
  const role = index === undefined ? undefined : policy.role(object.name, object.namespace);
  const roles = role
    ? [{ ...role, rules: role.rules.toSpliced(index, 1), emptyRulesList: role.rules.length === 1 }]
    : [];
  return {
    method: "apply",
    snapshot: { ...EMPTY_SNAPSHOT, roles },
    order: roles.map(keyOf),
    deletions: role ? [] : [object],
  };
}
