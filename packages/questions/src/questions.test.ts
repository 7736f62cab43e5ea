/** Answers must be to the question that was asked, and say so where they cannot be. */
import { demoFiles } from "@rolegraph/demo";
import { objectsToYaml, readManifests } from "@rolegraph/manifests";
import { buildState, changeOf, compareWithChange, defaultsBase } from "@rolegraph/sources";
import { describe, expect, test } from "vitest";
import { aggregated, binding, role, rule } from "../../rbac/src/testing/build.ts";
import { ask } from "./ask.ts";
import { propose } from "./proposal.ts";

const read = (text) => readManifests([{ name: "a.yaml", text }]);
const over = (text) => buildState({ base: defaultsBase(), manifests: read(text) });
const state = await over(
  objectsToYaml([
    role("wild", [rule("*", "*", "*"), rule("get", "apps", "*"), rule("*", "core", "configmaps")]),
    role("watcher", [rule("watch", "core", "secrets"), rule("create", "core", "pods/exec")]),
    role("shop/wrecker", [rule("delete", "core", "namespaces"), rule("list", "core", "nodes")]),
    role("shop/app", [rule("get", "core", "pods")]),
    binding("watcher", "watcher", "wes"),
    binding("wild", "wild", "wil"),
    binding("shop/wrecker", "shop/wrecker", "wil", "dan"),
    binding("shop/app", "shop/app", "shop/app", "shop/worker", "Group system:serviceaccounts:shop"),
    binding("shop/lead", "admin", "lead"),
    binding("depot/view", "view", "vic"),
  ]),
);
const changed = (text) => compareWithChange(state, changeOf(read(text), { method: "apply" }, []));
const names = ({ items }) => items.map(({ subject }) => subject.name);

describe("who can", () => {
  test.each([
    [{ verb: "list", resource: "secrets", namespace: "depot" }, "watch"],
    [{ verb: "get", resource: "pods", subresource: "exec", namespace: "depot" }, "create"],
  ])("%j names the holders of %s", (params, verb) => {
    const answer = ask(state, "who-can", params);
    expect(names(answer)).not.toContain("wes");
    expect(answer.equivalents).toContainEqual(
      expect.objectContaining({
        verb,
        count: 1,
        message: expect.stringContaining(`1 more subject may ${verb}`),
      }),
    );
  });

  test.each([{ namespace: "shop" }, { anywhere: true }])(
    "delete namespaces with %j finds the RoleBinding inside",
    (scope) => {
      const { limited, notes } = ask(state, "who-can", { verb: "delete", resource: "namespaces", ...scope });
      expect(limited.items).toMatchObject([{ subject: { name: "dan" }, names: ["shop"] }]);
      expect(notes.join()).not.toContain("no RoleBinding");
      expect(
        names(ask(state, "who-can", { verb: "delete", resource: "namespaces", name: "shop", ...scope })),
      ).toContain("dan");
    },
  );

  test("a filter leaves the counts alone", () => {
    const params = { verb: "get", resource: "pods", namespace: "shop" };
    expect(ask(state, "who-can", { ...params, q: "lead" })).toMatchObject({
      total: 1,
      counts: { allowed: ask(state, "who-can", params).total },
    });
  });

  test.each([
    [{ resource: "secrets", subresource: "db" }, ['secrets has no subresource "db"', "give that as the name"]],
    [{ resource: "pods", subresource: "exce" }, ["Did you mean pods/exec?"]],
    [{ resource: "pods/exce" }, ["Did you mean --subresource exec?"]],
    [{ resource: "pods", namespace: "shpo" }, ["is in a namespace shpo", "Did you mean shop?"]],
  ])("%j gets a warning", (params, parts) => {
    const [note] = ask(state, "who-can", { verb: "get", ...params }).notes;
    for (const part of parts) expect(note).toContain(part);
  });

  test.each([{ resource: "secrets/db" }, { resource: "pods", subresource: "log", namespace: "shop" }])(
    "%j gets none",
    (params) => {
      expect(ask(state, "who-can", { verb: "get", ...params }).notes).toEqual([]);
    },
  );
});

test.each([
  ["secrets", [0]],
  ["deploy", [0, 1]],
  ["delete configmaps", [0, 2]],
  ["widgets", [0]],
])("the filter %s finds the rules that have it by wildcard", (q, indexes) => {
  expect(ask(state, "role-rules", { role: "wild", q }).items.map(({ index }) => index)).toEqual(indexes);
});

test("the matrix's filter finds the wildcard row for a custom resource", () => {
  expect(ask(state, "access", { user: "wil", q: "widgets" }).items).toMatchObject([{ group: "*", resource: "*" }]);
});

test("choke points follow the filter", async () => {
  const demo = await buildState({ base: defaultsBase(), manifests: readManifests(demoFiles()) });
  const { chokePoints } = ask(demo, "escalations", { q: "storefront-developers" });
  expect(chokePoints.filter(({ index }) => index === undefined).map(({ count }) => count)).toEqual([1]);
  expect(ask(demo, "escalations", {}).chokePoints).toContainEqual(
    expect.objectContaining({ object: expect.objectContaining({ name: "cluster-reconciler" }), count: 9 }),
  );
});

describe("a change", () => {
  const PODS = objectsToYaml([role("shop/r", [rule("get", "core", "pods")])]);

  test.each([
    ["roles", PODS, true, /^\d+ subjects may apply this change. A namespace admin is enough.$/],
    ["a ClusterRole", objectsToYaml([role("r")]), false, /is not enough.$/],
    ["no RBAC object", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}", false, /^Nothing was judged.$/],
    [
      "an invalid role",
      `${PODS}---\n${objectsToYaml([role("shop/bad", [{ verbs: ["get"] }])])}`,
      false,
      /^Nobody can apply/,
    ],
    [
      "another kind too",
      `${PODS}---\n{apiVersion: v1, kind: Namespace, metadata: {name: a}}`,
      false,
      /roles and bindings in this change. Whether .* is unknown.$/,
    ],
  ])("with %s says whether a namespace admin is enough", (_, text, namespaceAdmin, sentence) => {
    expect(ask(changed(text), "who-can-apply", {})).toMatchObject({
      namespaceAdmin,
      sentence: expect.stringMatching(sentence),
    });
  });

  test("with nothing to judge is not accepted", () => {
    expect(
      ask(changed("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"), "can-apply", { user: "lead" }),
    ).toMatchObject({ verdict: "unknown", allowed: false });
  });

  test("keeps a trimmed role's annotations", () => {
    const text = objectsToYaml([
      { ...role("shop/r", [rule("get", "core", "pods nodes")]), annotations: { owner: "shop-team" } },
    ]);
    const [{ trimmed }] = ask(changed(text), "can-apply", { user: "lead" }).items;
    expect(trimmed).toMatch(/owner: shop-team[^]*resources: \[pods\]/);
  });

  test("is not summed up as if each subject gained everything", () => {
    const text = objectsToYaml([
      role("shop/a", [rule("get list", "core", "secrets")]),
      role("shop/b", [rule("get", "core", "events")]),
      binding("shop/a", "shop/a", "amy"),
      binding("shop/b", "shop/b", "ben"),
    ]);
    expect(ask(changed(text), "diff", {}).sentence).toBe(
      "2 subjects in 1 namespace gain different permissions (the most: 2 permissions on secrets, for User amy).",
    );
  });

  test("with a mistyped aggregation label says why nobody gains", () => {
    const labels = { "rbac.authorization.k8s.io/agregate-to-view": "true" };
    const { total, hints } = ask(
      changed(objectsToYaml([role("late", [rule("get", "core", "secrets")], { labels })])),
      "diff",
      {},
    );
    expect([total, hints]).toMatchObject([
      0,
      [{ rule: "selector-near-miss", message: expect.stringContaining("so view does not get its rules") }],
    ]);
  });
});

describe("a denial", () => {
  const ESCALATION =
    'roles.rbac.authorization.k8s.io "r" is forbidden: user "system:serviceaccount:shop:app" (groups=[]) is attempting to grant RBAC permissions not currently held:\n{APIGroups:[""], Resources:["pods"], Verbs:["get"]}';
  const refused = (resource) => `User "amy" cannot get resource "${resource}" in API group "" in the namespace "shop"`;

  test("that names no namespace is judged only in one that is given", () => {
    const [unasked, here, there] = [undefined, "shop", "depot"].map(
      (namespace) => ask(state, "explain", { text: ESCALATION, namespace }).items[0],
    );
    expect([unasked.verdict, unasked.namespaceUnknown, here.verdict, there.verdict]).toEqual([
      undefined,
      true,
      "yes",
      "no",
    ]);
  });

  test("gets roles that do not replace those for an earlier one", async () => {
    const fixes = ["pods", "secrets"].map((resource) => ask(state, "explain", { text: refused(resource) }).yaml);
    const { items } = ask(await over(fixes.join("---\n")), "explain", {
      text: `${refused("pods")}\n${refused("secrets")}`,
    });
    expect(items.map(({ verdict }) => verdict)).toEqual(["yes", "yes"]);
  });
});

describe("names as people type them", () => {
  const worker = { kind: "ServiceAccount", name: "worker", namespace: "shop" };

  test.each(["system:serviceaccount:shop:worker", "shop/worker"])("%s is the account", (text) => {
    expect(ask(state, "search", { q: text }).items[0]).toEqual({ ...worker, runsAs: undefined });
    expect(ask(state, "subjects", { q: text }).items).toMatchObject([{ subject: worker }]);
    expect(ask(state, "compare", { left: text, right: "view" }).items[0]).toMatchObject(worker);
  });

  test("a name that an account and a Role share is asked about", () => {
    expect(() => ask(state, "compare", { left: "shop/app", right: "view" })).toThrow(
      expect.objectContaining({ hint: "Write ServiceAccount/shop/app or Role/shop/app." }),
    );
  });
});

test("a grant to one namespace's accounts is not called open to everyone", () => {
  expect(ask(state, "risks", { q: "everyone-access" }).items).toMatchObject([
    { title: "Open to every service account in shop" },
  ]);
});

test("text that cannot be read makes a refusal unknown, and an object that the API server refuses does not", async () => {
  const call = { user: "ann", verb: "get", resource: "pods" };
  expect(ask(await over("kind: Role\nrules: [\n}\n"), "can-i", call)).toMatchObject({
    verdict: "unknown",
    unread: [{ resource: "input" }],
  });
  expect(ask(await over(objectsToYaml([role("bad", [{ verbs: ["get"] }])])), "can-i", call)).toMatchObject({
    verdict: "no",
    unread: [],
    partial: true,
  });
});

test("a change that only adds a feeder for custom resources can still make a risk worse", async () => {
  const labels = { to: "public" };
  const objects = [
    aggregated("public", labels),
    role("status", [{ nonResourceURLs: ["/healthz"], verbs: ["get"] }], { labels }),
    binding("public", "public", "Group system:unauthenticated"),
  ];
  const change = objectsToYaml([role("things", [rule("get", "x.test", "things")], { labels })]);
  const { opened } = ask(propose(await over(objectsToYaml(objects)), { change }), "diff-risks", {});
  expect(opened.risks.items).toMatchObject([{ rule: "anonymous-access", severity: "error" }]);
});
