/** What checks decide, asked in process. */
import { ask } from "@rolegraph/questions";
import { formatRef, keyOf, MASTERS, qualifiedName, RBAC_GROUP, verdictOf } from "@rolegraph/rbac";
import { buildState } from "@rolegraph/sources";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as any from "../../packages/rbac/src/testing/arbitraries.ts";
import { binding, role, rule, snapshotOf, urlRule } from "../../packages/rbac/src/testing/build.ts";
import { checkLaw, randomChecks } from "../support/check-law.ts";
import { policyText } from "../support/checks.ts";

const stateOf = (objects, extra = {}) =>
  buildState({ base: { defaults: "1.34", snapshot: snapshotOf(objects, { resources: [], ...extra }) } });
const run = async (objects, check, extra?) =>
  ask(await stateOf(objects, extra), "check", { policy: policyText(check) });
const violators = async (...args) => (await run(...args)).items.map(({ subject: each }) => qualifiedName(each));
const judgeOf =
  ({ policy }) =>
  (reviews) =>
    reviews.map((spec) => verdictOf(policy, spec, spec.resourceAttributes ?? spec.nonResourceAttributes) === "yes");

const READER = role("reader", [rule("get", "core", "secrets")]);
const SECRETS = { verbs: ["get", "list"], resources: ["secrets"] };
const IN_PROD = { ...SECRETS, namespaces: ["prod-*"] };

test("on random policies, each violation is proved and a check that holds has none", async () => {
  const seen = new Set();
  for (const [objects, specs] of fc.sample(
    fc.tuple(any.objects(), fc.array(randomChecks, { minLength: 15, maxLength: 15 })),
    30,
  )) {
    const state = await stateOf(objects);
    for (const outcome of Object.keys(await checkLaw(state, specs, judgeOf(state)))) seen.add(outcome);
  }
  // Each kind is violated, holds and is invalid. All but `must` can also be unknown.
  expect(seen.size).toBe(11);
});

function afterCut(objects, cut) {
  const isCut = (object, test) => cut.some((edit) => keyOf(edit.object) === keyOf(object) && test(edit));
  return objects.map((object) =>
    object.subjects
      ? {
          ...object,
          subjects: object.subjects.filter((each) => !isCut(object, (edit) => keyOf(edit.subject) === keyOf(each))),
        }
      : { ...object, rules: object.rules.filter((_, index) => !isCut(object, (edit) => edit.index === index)) },
  );
}

test("on random policies, the cut ends its violation, and no part of the cut can be spared", async () => {
  let tried = 0;
  for (const [objects, spec] of fc.sample(
    fc.tuple(
      any.objects(),
      randomChecks.filter(({ must, can }) => !must && !can.resources.includes("*")),
    ),
    60,
  )) {
    for (const { subject: who, cut } of (await run(objects, spec)).items.slice(0, 2)) {
      const remains = async (edits) => (await violators(afterCut(objects, edits), spec)).includes(qualifiedName(who));
      // No edit takes anything from system:masters, and a user and a group are both called ann.
      if (who.name === "ann" || who.name === MASTERS) continue;
      expect(await remains(cut), JSON.stringify([spec, who])).toBe(false);
      for (const spared of cut) expect(await remains(cut.filter((edit) => edit !== spared))).toBe(true);
      tried++;
    }
  }
  expect(tried).toBeGreaterThan(20);
});

test("on random changes, what diff-checks reports is new, and each new violator is reported", async () => {
  let added = 0;
  for (const [objects, others, specs] of fc.sample(
    fc.tuple(any.objects(), any.objects(), fc.array(randomChecks, { minLength: 8, maxLength: 8 })),
    20,
  )) {
    const [before, after] = [
      await stateOf(objects),
      await stateOf(objects.map((each, at) => (at % 4 === 1 ? others[at] : each))),
    ];
    const policy = policyText(...specs);
    const keys = (items) => items.map(({ check, subject: each }) => check + keyOf(each));
    const [old, now, { items }] = [
      ask(before, "check", { policy }),
      ask(after, "check", { policy }),
      ask({ before, after }, "diff-checks", { policy }),
    ];
    const decided = (key) => old.checks.every(({ name, verdict }) => verdict !== "invalid" || !key.startsWith(name));
    expect(keys(items)).toEqual(
      expect.arrayContaining(keys(now.items).filter((key) => decided(key) && !keys(old.items).includes(key))),
    );
    const widened = items.filter((item) => keys(old.items).includes(keys([item])[0])).map(({ request }) => request);
    expect(judgeOf(before)(widened)).toEqual(judgeOf(after)(widened).map((allowed) => !allowed));
    expect(ask({ before: after, after }, "diff-checks", { policy }).total).toBe(0);
    added += items.length;
  }
  expect(added).toBeGreaterThan(20);
});

describe("who violates", () => {
  const groups = [
    { kind: "Group", name: "interns", users: ["bob"] },
    { kind: "Group", name: "system:masters", users: ["root"] },
  ];
  test.each([
    [
      "a cluster-wide grant covers tomorrow's namespace",
      [READER, binding("b", "reader", "ann")],
      { can: IN_PROD, only: [] },
      ["ann"],
    ],
    [
      "a grant in another namespace does not count",
      [READER, binding("dev/b", "reader", "ann")],
      { can: IN_PROD, only: [] },
      [],
    ],
    [
      "a RoleBinding gives no cluster-scoped resource",
      [binding("dev/b", "cluster-admin", "ann")],
      { can: { verbs: "list", resources: "nodes" }, only: [] },
      [],
    ],
    [
      "pods does not take in pods/log",
      [role("r", [rule("get", "core", "pods/log")]), binding("b", "r", "ann")],
      { can: { verbs: "get", resources: "pods" }, only: [] },
      [],
    ],
    [
      "everyone is in system:authenticated",
      [READER, binding("b", "reader", "Group system:authenticated")],
      { can: SECRETS, never: ["Group/interns"] },
      ["interns"],
    ],
    [
      "an account that does not exist yet is in its namespace's group",
      [READER, binding("b", "reader", "Group system:serviceaccounts:ci")],
      { can: SECRETS, never: ["ServiceAccount/c?/*"] },
      ["ci/new"],
    ],
    [
      "a group of accounts is let in by a pattern for all of them",
      [READER, binding("b", "reader", "Group system:serviceaccounts:ci")],
      { can: SECRETS, only: ["ServiceAccount/ci/*"] },
      [],
    ],
    ["Group/* lets no user in", [READER, binding("b", "reader", "ann")], { can: SECRETS, only: ["Group/*"] }, ["ann"]],
    [
      "an account bound by its user name is that account",
      [READER, binding("b", "reader", "system:serviceaccount:ci:app")],
      { can: SECRETS, never: ["sa/ci/app"] },
      ["ci/app"],
    ],
    [
      "a member's own binding violates a check on the group",
      [READER, binding("b", "reader", "bob")],
      { can: SECRETS, never: ["Group/interns"] },
      ["bob"],
      { groups },
    ],
    [
      "a group's binding reaches its member",
      [READER, binding("b", "reader", "Group interns")],
      { can: SECRETS, never: ["User/bob"] },
      ["bob"],
      { groups },
    ],
    [
      "a member of an allowed group is allowed, and a person in system:masters is not",
      [READER, binding("b", "reader", "bob")],
      { can: SECRETS, only: ["Group/interns"] },
      ["root"],
      { groups },
    ],
    ["a person in system:masters is no component", [], { can: SECRETS, never: ["User/root"] }, ["root"], { groups }],
    [
      "a subject added to a default binding",
      [binding("cluster-admin", "cluster-admin", "Group system:masters", "ann")],
      { can: SECRETS, only: [] },
      ["ann"],
    ],
    [
      "a rule added to a default role",
      [{ ...role("system:kube-dns", [rule("get", "core", "secrets")]), builtIn: true }],
      { can: SECRETS, only: [] },
      ["kube-system/kube-dns"],
    ],
    [
      "a binding that only looks like Kubernetes' own",
      [
        role("system:controller:x", READER.rules, { builtIn: true }),
        { ...binding("system:controller:x", "system:controller:x", "kube-system/x"), builtIn: true },
      ],
      { can: SECRETS, only: [] },
      ["kube-system/x"],
    ],
    [
      "builtIn counts the components",
      [],
      { can: { verbs: "bind", resources: "clusterroles" }, only: [], builtIn: true },
      ["system:masters"],
    ],
    [
      "exceptResources leaves out what everybody has",
      [],
      {
        can: { verbs: "create", resources: "*", exceptResources: ["*.authorization.k8s.io", "selfsubjectreviews"] },
        never: ["User/ann"],
      },
      [],
    ],
    [
      "must demands tomorrow's namespaces",
      [READER, binding("prod-a/b", "reader", "ann")],
      { can: { ...IN_PROD, verbs: "get" }, must: ["User/ann"] },
      ["ann"],
    ],
    [
      "unless told otherwise",
      [READER, binding("prod-a/b", "reader", "ann")],
      { can: { ...IN_PROD, verbs: "get" }, must: ["User/ann"], existingNamespaces: true },
      [],
    ],
    [
      "a rule limited to names is not enough for must",
      [role("r", [rule("get", "core", "secrets", " example")]), binding("b", "r", "ann")],
      { can: { ...SECRETS, verbs: "get" }, must: ["User/ann"] },
      ["ann"],
    ],
    [
      "nor is a longer prefix of a URL",
      [role("r", [urlRule("get", "/logs/e*")]), binding("b", "r", "ann")],
      { can: { verbs: "get", resources: "/logs/*" }, must: ["User/ann"] },
      ["ann"],
    ],
  ])("%s", async (_, objects, check, expected, extra) => {
    const { items, checks } = await run(objects, check, extra);
    expect([checks[0].verdict, items.map((each) => qualifiedName(each.subject))]).toEqual([
      expected.length > 0 ? "violated" : "holds",
      expected,
    ]);
  });
});

describe("with indirect", () => {
  const given = (namespace, ...rules) => [
    role(`${namespace}/given`, rules),
    binding(`${namespace}/given`, `${namespace}/given`, "ann"),
  ];
  const vault = [READER, binding("prod-a/vault", "reader", "tools/vault")];
  const check = { can: IN_PROD, only: ["ServiceAccount/tools/vault"], indirect: true };
  test.each([
    [
      "running a pod there, which mounts any Secret",
      given("prod-a", rule("create", "apps", "deployments")),
      ["run-pods"],
    ],
    [
      "running a pod as an allowed account",
      [...vault, ...given("tools", rule("create", "core", "pods"))],
      ["run-pods"],
    ],
    [
      "creating that account's token",
      [...vault, ...given("tools", rule("create", "core", "serviceaccounts/token", "vault"))],
      ["create-tokens"],
    ],
    [
      "becoming one of Kubernetes' own accounts",
      given("kube-system", rule("create", "core", "serviceaccounts/token", "generic-garbage-collector")),
      ["create-tokens"],
    ],
    [
      "binding a role",
      [
        READER,
        ...given(
          "prod-a",
          rule("bind", RBAC_GROUP, "clusterroles", "reader"),
          rule("create", RBAC_GROUP, "rolebindings"),
        ),
      ],
      ["bind"],
    ],
    [
      "two steps",
      [
        ...given("ci", rule("impersonate", "core", "serviceaccounts")),
        binding("prod-a/ci", "system:controller:job-controller", "ci/app"),
      ],
      ["impersonate-accounts", "run-pods"],
    ],
    ["not by running pods elsewhere", [...vault, ...given("dev", rule("create", "core", "pods"))], undefined],
    [
      "not by another account's token",
      [...vault, ...given("tools", rule("create", "core", "serviceaccounts/token", "other"))],
      undefined,
    ],
  ])("%s", async (_, objects, steps) => {
    for (const spec of [check, { can: IN_PROD, never: ["User/ann"], indirect: true }]) {
      const state = await stateOf(objects);
      const found = ask(state, "check", { policy: policyText(spec) }).items.find((each) => each.subject.name === "ann");
      expect(found?.steps.map((step) => step.rule)).toEqual(steps);
      if (!found) continue;
      expect([found.request.user, ...judgeOf(state)([found.request]), found.goal.resource]).toEqual([
        "ann",
        true,
        "secrets",
      ]);
      expect(await violators(afterCut(objects, found.cut), spec)).not.toContain("ann");
    }
    expect(await violators(objects, { ...check, indirect: false })).not.toContain("ann");
  });

  test("on random policies, each way starts with a request that is allowed", async () => {
    const powers = ["admin", "edit", "system:controller:job-controller"];
    let ways = 0;
    for (const [objects, spec, power, place] of fc.sample(
      fc.tuple(
        any.objects(),
        randomChecks.filter(({ must }) => !must),
        fc.constantFrom(...powers),
        any.scopes,
      ),
      40,
    )) {
      const state = await stateOf([...objects, binding(`${place ?? "east"}/power`, power, "carol")]);
      const [direct, all] = [false, true].map(
        (indirect) => ask(state, "check", { policy: policyText({ ...spec, indirect }) }).items,
      );
      expect(all.filter(({ steps }) => !steps).map((each) => each.request)).toEqual(direct.map((each) => each.request));
      expect(judgeOf(state)(all.map((each) => each.request))).not.toContain(false);
      ways += all.length - direct.length;
    }
    expect(ways).toBeGreaterThan(5);
  });
});

test.each([
  [
    "one rule behind many bindings",
    [READER, ...["a", "b", "c"].map((name) => binding(`prod-${name}/b`, "reader", "ann"))],
    ["ClusterRole reader"],
  ],
  [
    "the binding, where an allowed subject needs the rule",
    [READER, binding("a", "reader", "ann"), binding("b", "reader", "Group sre")],
    ["ClusterRoleBinding a"],
  ],
  [
    "never a rule of Kubernetes' own",
    ["a", "b"].map((name) => binding(`prod-${name}/b`, "edit", "ann")),
    ["RoleBinding prod-a/b", "RoleBinding prod-b/b"],
  ],
])("the cut is %s", async (_, objects, expected) => {
  const { items } = await run(objects, { can: IN_PROD, only: ["Group/sre"] });
  expect(items[0].cut.map(({ object }) => formatRef(object))).toEqual(expected);
});

test("what is unread makes a check unknown, and a refusal no violation", async () => {
  const gaps = [{ type: "list", resource: "rolebindings", group: RBAC_GROUP, reason: "forbidden" }];
  const state = await stateOf([], { gaps });
  const { checks, partial } = ask(state, "check", {
    policy: policyText({ can: IN_PROD, only: [] }, { can: IN_PROD, must: ["User/ann"] }),
  });
  expect([partial, ...checks.map(({ verdict }) => verdict)]).toEqual([true, "unknown", "unknown"]);
});
