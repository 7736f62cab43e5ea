/** Which folders of a repository are clusters, and what the commands and the server then do. No tool is needed for these. */
import { readdirSync } from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { policyText } from "../support/checks.ts";
import { serve } from "../support/command.ts";
import { ADMIN, bind, object, repository, yaml } from "../support/gitops.ts";

const viewer = (user, id) => yaml(bind("view", user, id));
const inFolders = (...folders) =>
  Object.fromEntries(folders.map((folder, index) => [`${folder}/a.yaml`, viewer(`u${index}`)]));
const copies = (...folders) =>
  Object.fromEntries(folders.map((folder, index) => [`${folder}/a.yaml`, viewer(`u${index}`, "same")]));
const config = (contexts) =>
  JSON.stringify(
    {
      format: "rolegraph-config",
      version: 1,
      contexts: Object.entries(contexts).map(([name, paths]) => ({ name, paths })),
    },
    null,
    1,
  );
const crossing = {
  ...bind("view", "x", "prod/x"),
  subjects: [{ kind: "ServiceAccount", name: "ci", namespace: "dev" }],
};

test.each([
  ["clusters/", inFolders("clusters/eu", "clusters/us", "clusters/base"), ["eu", "us"]],
  [
    "overlays of several applications",
    inFolders("a/overlays/dev", "a/overlays/production", "b/overlays/prod", "b/overlays/qa"),
    ["dev", "prod", "qa"],
  ],
  ["environments", inFolders("deploy/prod", "deploy/staging", "deploy/monitoring"), ["prod", "staging"]],
  ["regions within them", copies("envs/prod/eu", "envs/prod/us", "envs/dev"), ["dev", "eu", "us"]],
  ["copies", copies("east", "west"), ["east", "west"]],
  ["applications within them", inFolders("envs/prod/web", "envs/prod/db", "envs/dev/web"), ["dev", "prod"]],
  ["applications", inFolders("shop-prod", "blog-prod", "shop-dev"), undefined],
  ["namespaces", { "dev/a.yaml": viewer("a", "dev/a"), "prod/a.yaml": viewer("a", "prod/a") }, undefined],
  [
    "folders that bind each other's accounts",
    { "envs/one/a.yaml": yaml(crossing), "envs/two/a.yaml": viewer("a", "dev/a") },
    undefined,
  ],
  [
    "the options of one application among many",
    inFolders("a/overlays/istio", "a/overlays/tls", "b", "c", "d"),
    undefined,
  ],
  ["examples", inFolders("deploy", "examples/prod", "examples/dev"), undefined],
  [
    "one context in rolegraph.yaml",
    { ...inFolders("prod", "staging"), "rolegraph.yaml": config({ all: ["."] }) },
    undefined,
  ],
])("the contexts of %s", async (_, files, contexts) => {
  expect((await repository(files).json("subjects -f .")).contexts?.map(({ context }) => context)).toEqual(contexts);
});

describe("a repository with two clusters", () => {
  const FILES = {
    "common/a.yaml": viewer("all"),
    "prod/a.yaml": yaml({ ...bind("view", "sre"), subjects: [{ kind: "Group", name: "sre" }] }),
    "staging/a.yaml": ADMIN,
    "members.csv": "user,group\nann,sre\n",
    "policy.yaml": policyText({
      name: "secrets",
      can: { verbs: ["get"], resources: ["secrets"] },
      only: ["Group/sre"],
    }),
  };
  const { cwd, picture, run, json, gate, write, git } = repository(FILES);

  test("is answered as a fleet, unless its folders are named one by one", async () => {
    expect((await picture("")).grants).toEqual([
      "prod: all view all",
      "prod: sre view sre",
      "staging: all view all",
      "staging: mallory cluster-admin mallory",
    ]);
    expect((await run("can-i get pods --as all -f .")).stdout).toMatch(/^── prod, staging ──\nyes/);
    expect((await json("can-i get pods --as ann -f . --members members.csv")).contexts).toMatchObject([
      { allowed: true },
      { allowed: false },
    ]);
    expect((await json("subjects -f . --contexts st*")).contexts).toMatchObject([{ context: "staging" }]);
    expect(await json("subjects -f prod -f staging")).not.toHaveProperty("contexts");
  });

  test("has one verdict, which a comment starts with", async () => {
    expect(await run("check --policy policy.yaml -f .")).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/Fail\. Of 2 contexts: fail in staging; pass in prod\.\n$/),
    });
    expect((await run("check --policy policy.yaml -f . -o markdown")).stdout).toMatch(
      /^### ❌ RBAC: fail\. Of 2 contexts.*\n\n## staging\n/,
    );
    expect(await run("check --policy policy.yaml -f . --context prod")).toMatchObject({ status: 0 });
  });

  test("marks a line that both get once", async () => {
    write({ "common/b.yaml": yaml(bind("cluster-admin", "eve")) });
    const { runs } = JSON.parse((await run("diff --since main -f . --fail-on risk -o sarif")).stdout);
    write({ "common/b.yaml": undefined });
    expect(new Set(runs[0].results.map(({ message }) => message.text.split(":")[0]))).toEqual(
      new Set(["prod and staging"]),
    );
  });

  test("is one document where a command writes one, and else a snapshot and a history for each", async () => {
    expect(await run("snapshot -f .")).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("the clusters prod and staging together"),
    });
    await run("snapshot -f . --into .git/snapshots");
    expect(readdirSync(path.join(cwd, ".git/snapshots"))).toEqual(["prod.json", "staging.json"]);
    await run("record -f . --data-dir .git/history");
    const statusIn = async (context) =>
      (await run(`can-i delete nodes --as mallory --at now --data-dir .git/history --context ${context}`)).status;
    expect([await statusIn("prod"), await statusIn("staging")]).toEqual([1, 0]);
  });

  test("accepts in its baseline what a change opens in one of them", async () => {
    write({ "prod/b.yaml": ADMIN });
    await run("diff --since main -f . --baseline .git/accepted.json --accept *");
    expect(await gate({}, "--baseline .git/accepted.json --approved")).toMatchObject({ status: 0 });
  });

  test.each([
    ["a new cluster with an administrator", { "dev/a.yaml": ADMIN }, 1],
    ["another spelling of a cluster", { "staging/a.yaml": undefined, "stage/a.yaml": ADMIN }, 0],
    ["a cluster that is removed", { "staging/a.yaml": undefined }, 0],
    ["a binding that moves to the common folder", { "staging/a.yaml": viewer("x"), "common/b.yaml": ADMIN }, 1],
    ["contexts that are newly named", { "rolegraph.yaml": config({ one: ["."] }) }, 1],
  ])("and its gate judges %s", async (_, change, status) => {
    expect(await gate(change, "")).toMatchObject({ status });
  });

  test("is served with a context for each, and the server follows its files", async () => {
    const server = await serve(["-f", cwd]);
    onTestFinished(async () => {
      await server.stop();
      git("reset", "--hard");
      git("clean", "-fd");
    });
    const get = async (route) => (await fetch(new URL(`api/v1/contexts${route}`, server.url))).json();
    const eve = () => get("/prod/can-i?verb=get&resource=pods&user=eve");
    const soon = (ask, expected) =>
      vi.waitFor(async () => expect(await ask()).toMatchObject(expected), { timeout: 20_000 });
    expect([await get(""), await eve()]).toMatchObject([
      { items: [{ name: "prod" }, { name: "staging" }] },
      { allowed: false },
    ]);
    write({ "prod/new/b.yaml": viewer("eve"), "dev/a.yaml": viewer("bob") });
    await soon(eve, { allowed: true });
    await soon(() => get(""), { items: [{ name: "dev" }, { name: "prod" }, { name: "staging" }] });
    write({ "rolegraph.yaml": "contexts: [" });
    await soon(eve, { allowed: true, stale: { detail: expect.stringContaining("rolegraph.yaml:1") } });
  });
});

describe("contexts in rolegraph.yaml", () => {
  const role = (resource) =>
    yaml(
      object("rbac.authorization.k8s.io/v1", "ClusterRole", "reader", {
        rules: [{ apiGroups: [""], resources: ["pods", resource], verbs: ["get"] }],
      }),
    );
  const CONTEXTS = { blue: ["prod", "staging/*.yaml"], green: ["./staging/", "x"] };
  const { picture, gate, run, write } = repository({
    ...inFolders("prod", "staging"),
    "x/a.yaml": yaml(bind("reader", "ann")),
    "y/role.yaml": role("services"),
    "y/admin.yaml": ADMIN,
    "rolegraph.yaml": config(CONTEXTS),
  });

  test("take the place of the layout, and what none gets stands apart", async () => {
    expect((await picture("")).grants).toEqual([
      "blue: u0 view u0",
      "blue: u1 view u1",
      "green: ann reader ann",
      "green: u1 view u1",
      "unassigned: mallory cluster-admin mallory",
    ]);
  });

  test.each([
    ["a role of no context that one of them binds", { "y/role.yaml": role("secrets") }],
    [
      "a further path with an administrator",
      { "rolegraph.yaml": config({ ...CONTEXTS, blue: [...CONTEXTS.blue, "y"] }) },
    ],
    ["a path that leaves a context", { "rolegraph.yaml": config({ ...CONTEXTS, green: ["staging"] }) }],
  ])("do not let a change through: %s", async (_, change) => {
    expect(await gate(change, "")).toMatchObject({ status: 1 });
  });

  test.each([
    [config({ a: ["prd"] }), "rolegraph.yaml:5: The context a names prd, which does not exist."],
    [
      "format: rolegraph-config\nversion: 1\ncontexts:\n  - {name: a, path: [x]}\n",
      'rolegraph.yaml:4: There is no key "path" here. Did you mean paths?',
    ],
    ["format: rolegraph-config\nversion: 1\ncontexts:\n  - {name: a, paths: x}\n", "paths must be a list"],
  ])("that are wrong get their line %#", async (text, message) => {
    write({ "rolegraph.yaml": text });
    expect(await run("roles -f .")).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });
});
