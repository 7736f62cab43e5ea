/** A fleet, its drift and its history, on two real control planes and addresses that do not answer. */
import { once } from "node:events";
import { mkdtempSync, readFileSync } from "node:fs";
import net from "node:net";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { aggregated, binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { freePort, pathOf, until } from "../../scripts/control-plane.ts";
import { policyText } from "../support/checks.ts";
import { inTurn, rolegraph, rolegraphJson, SCRATCH, scratchFile, serve, spawnRolegraph } from "../support/command.ts";
import { send } from "../support/http.ts";
import { fileOf, manifestsOf } from "../support/objects.ts";
import { planeForFile } from "../support/plane.ts";

const [east, west] = await Promise.all([planeForFile(), planeForFile()]);
// The kernel takes its connections, and nothing ever answers them.
const silent = net.createServer().listen(0, "127.0.0.1");
await once(silent, "listening");
afterAll(() => void silent.close());

function kubeconfigOf(name, contexts) {
  const entries = Object.entries(contexts).map(([context, [plane, changes = {}]]) => {
    const { token = plane.tokens.explorer, server = plane.server } = changes;
    return [
      { name: context, context: { cluster: context, user: context } },
      { name: context, cluster: { server, "certificate-authority": plane.certificate } },
      { name: context, user: { token } },
    ];
  });
  const [all, clusters, users] = [0, 1, 2].map((at) => entries.map((each) => each[at]));
  return `--kubeconfig ${scratchFile(name, { apiVersion: "v1", kind: "Config", "current-context": all[0].name, contexts: all, clusters, users })}`;
}

const FLEET = kubeconfigOf("fleet.kubeconfig", {
  "prod-east": [east],
  dead: [east, { server: `https://127.0.0.1:${await freePort()}` }],
  slow: [east, { server: `https://127.0.0.1:${silent.address().port}` }],
  locked: [east, { token: "wrong" }],
  guest: [east, { token: east.tokens.limited }],
  "prod-west": [west],
});

const DECLARED = [
  aggregated("top", { to: "top" }),
  aggregated("mid", { to: "mid" }, { labels: { to: "top" } }),
  aggregated("low", { to: "low" }, { labels: { to: "mid" } }),
  role("base", [rule("get", "core", "pods"), rule("list", "core", "pods nodes")], { labels: { to: "low" } }),
  role("shop/logs", [rule("get", "core", "pods/log")]),
  binding("shop/top", "top", "ann", "Group devs"),
  binding("shop/logs", "shop/logs", "shop/web"),
];
await Promise.all([east, west].map(async (plane) => (await plane.put(manifestsOf(DECLARED)), plane.settle())));
await west.put(manifestsOf([binding("stray", "cluster-admin", "eve")]));

test("a cluster that is down, slow or refuses is named, and hides none of the others", async () => {
  // As a process, which must end although a connection is never answered.
  const { status, stdout } = await spawnRolegraph(
    `who-can delete nodes -A --all-contexts --timeout 8 ${FLEET} -o json`,
  );
  const { items, unreachable, partial } = JSON.parse(stdout);
  expect([status, partial]).toEqual([2, true]);
  expect(items.filter(({ builtIn }) => !builtIn)).toMatchObject([{ context: "prod-west", subject: { name: "eve" } }]);
  expect(new Set(items.map(({ context }) => context))).toEqual(new Set(["prod-east", "prod-west"]));
  expect(unreachable.map(({ context, cause }) => `${context}: ${cause}`)).toEqual(
    [
      /^dead: .*was refused/,
      /^slow: .*within 8 seconds/,
      /^locked: .*refused the credentials/,
      /^guest: No role or binding could be read/,
    ].map((cause) => expect.stringMatching(cause)),
  );
});

test("a check fails for a violation anywhere, and passes only where every cluster answered", async () => {
  const input = policyText({ can: { verbs: "delete", resources: "nodes" }, only: [] });
  const check = (contexts, format) =>
    rolegraph(`check --policy - --contexts ${contexts} ${FLEET} -o ${format}`, { input });
  expect(await check("prod-*,dead", "junit")).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/<testsuites tests="3" failures="1" errors="1">.*name="prod-west".*User eve/s),
  });
  expect(await check("prod-east,dead", "sarif")).toMatchObject({
    status: 2,
    stdout: expect.stringContaining("dead gave no answer"),
  });
  expect((await check("prod-east", "table")).status).toBe(0);
  expect(await check("prod-north", "table")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("No context matches"),
  });
});

test("a folder of snapshots, and the server, give the same fleet", async () => {
  const folder = path.join(SCRATCH, "snapshots");
  await rolegraph(`snapshot --contexts prod-* ${FLEET} --into ${folder}`);
  const server = await serve(FLEET.split(" "));
  const served = (await send(`${server.url}api/v1/fleet/risks?ignore=claimable-name&contexts=prod-*,dead`)).json();
  await server.stop();
  expect(served).toMatchObject({
    partial: true,
    unreachable: [{ context: "dead" }],
    items: [{ context: "prod-west", rule: "cluster-admin" }],
  });
  expect((await rolegraphJson(`risks --ignore claimable-name --all-contexts -f ${folder}`)).items).toEqual(
    served.items,
  );
  expect((await rolegraph(`can-i get pods -n shop --as ann --all-contexts -f ${folder}`)).stdout).toMatch(
    /^── prod-east, prod-west ──\nyes/,
  );
});

test("what was applied has no drift, however its rules are ordered and cut, and each edit by hand is found", async () => {
  const reordered = DECLARED.with(3, {
    ...DECLARED[3],
    rules: [rule("list", "core", "nodes"), rule("list get", "core", "pods")],
  }).with(5, binding("shop/top", "top", "Group devs", "ann"));
  const drift = (objects, context) =>
    rolegraph(`drift -f ${fileOf("declared.json", objects)} ${FLEET} --context ${context} -o json`);
  expect(await drift(reordered, "prod-east")).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/"items": \[\s+\]/),
  });
  expect((await drift(DECLARED, "prod-west")).status).toBe(0);

  await west.put(
    manifestsOf([
      role("shop/logs", [rule("get", "core", "secrets")]),
      binding("shop/top", "top", "ann", "bob"),
      { ...DECLARED[3], labels: { to: "mid" } },
    ]),
  );
  await west.request(
    "PATCH",
    "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/cluster-admin",
    [{ op: "add", path: "/subjects/-", value: { kind: "User", name: "mole" } }],
    { "content-type": "application/json-patch+json" },
  );
  const { status, stdout } = await drift([...DECLARED, role("absent")], "prod-west");
  expect([status, JSON.parse(stdout).items]).toMatchObject([
    1,
    [
      { name: "cluster-admin", state: "unmanaged", severity: "error", notes: ["It binds User mole to cluster-admin."] },
      { name: "stray", state: "unmanaged", severity: "error" },
      {
        name: "logs",
        namespace: "shop",
        state: "changed",
        severity: "warning",
        gained: [{ resources: ["secrets"] }],
        lost: [{ resources: ["pods/log"] }],
      },
      {
        name: "base",
        state: "changed",
        notes: [expect.stringContaining("feeds mid"), expect.stringContaining("does not feed low")],
      },
      {
        name: "top",
        namespace: "shop",
        state: "changed",
        notes: ["It also binds User bob.", "It does not bind Group devs."],
      },
      { name: "absent", state: "missing" },
    ],
  ]);
  expect(await drift(DECLARED, "guest")).toMatchObject({
    status: 2,
    stdout: expect.stringMatching(/"missing":0.*"unknown":7/),
  });
});

test("the server records each change with its cause and its author, and any question can be asked of the past", async () => {
  const dataDir = mkdtempSync(path.join(SCRATCH, "history-"));
  const server = await serve([...FLEET.split(" "), "--data-dir", dataDir, "--history"]);
  const get = async (route) => (await send(`${server.url}api/v1/contexts/prod-east/${route}`)).json();
  const seen = (length) =>
    until("it is recorded", async () => (await get("history?user=ann")).items?.length === length);
  await seen(0);
  const [feeder] = manifestsOf([role("peek", [rule("get", "core", "secrets")], { labels: { to: "low" } })]);
  await east.request("POST", `${pathOf(feeder)}?fieldManager=a-tool`, feeder);
  await seen(1);
  await east.request("DELETE", pathOf(feeder, true));
  await seen(2);
  const [gain] = (await get("history?user=ann")).items;
  expect(await get(`can-i?user=ann&verb=get&resource=secrets&namespace=shop&at=${gain.time}`)).toMatchObject({
    verdict: "yes",
    recorded: { notes: [] },
  });
  await server.stop();

  const history = await rolegraphJson(
    `history get secrets --as ann -n sh* --data-dir ${dataDir} --audit-log ${east.auditLog}`,
  );
  expect(history).toMatchObject({
    gaps: [],
    items: [
      {
        namespace: "shop",
        gained: [{ resources: ["secrets"] }],
        causes: [{ object: { name: "peek" }, change: "created", manager: "a-tool", user: "admin" }],
      },
      { lost: [{ resources: ["secrets"] }], causes: [{ object: { name: "peek" }, change: "deleted", user: "admin" }] },
    ],
  });
  expect((await rolegraphJson(`history get pods --data-dir ${dataDir}`)).items).toEqual([]);
  const canAt = async (time) =>
    (await rolegraph(`can-i get secrets -n shop --as ann --at ${time} --data-dir ${dataDir}`)).status;
  expect(await inTurn([history.from, ...history.items.map(({ time }) => time), "2001-01-01"], canAt)).toEqual([
    1, 0, 1, 2,
  ]);

  const moved = kubeconfigOf("moved.kubeconfig", { "prod-east": [west] });
  expect(
    await inTurn(
      [FLEET, moved],
      async (source) => (await rolegraphJson(`record ${source} --data-dir ${dataDir}`)).items[0].outcome,
    ),
  ).toEqual(["unchanged", "restarted"]);
  expect(await rolegraphJson(`history --as eve --data-dir ${dataDir}`)).toMatchObject({
    items: [],
    gapCount: 2,
    restarts: [expect.any(String)],
  });
  expect(readFileSync(path.join(dataDir, "history.db"), "latin1")).not.toContain(east.tokens.explorer);
});
