import { once } from "node:events";
import http from "node:http";
import { createInterface } from "node:readline";
import { ALL_TYPES, ApiClient, ClusterCache, loadKubeconfig, loadSnapshot, RBAC_TYPES } from "@rolegraph/cluster";
import { expect, onTestFinished, test } from "vitest";
import { list } from "../../packages/cluster/src/listing.ts";
import { eventually } from "../../packages/cluster/src/testing/fixtures.ts";
import { pathOf } from "../../scripts/control-plane.ts";
import { assertOnlyRead, requestsOfRolegraph } from "../support/audit-check.ts";
import { rolegraph, rolegraphJson, scratchFile, serve } from "../support/command.ts";
import { planeForFile } from "../support/plane.ts";

const plane = await planeForFile();
const RBAC = "rbac.authorization.k8s.io";
const SECRET = "hunter2-in-an-environment";

const rule = (verbs, resources, group = "") => ({ apiGroups: [group], resources, verbs });
const rbac = (kind, name, namespace, rest) => ({
  apiVersion: `${RBAC}/v1`,
  kind: namespace ? kind : `Cluster${kind}`,
  metadata: { name, namespace },
  ...rest,
});
const role = (name, namespace, ...rules) => rbac("Role", name, namespace, { rules });
const binding = (user, { kind, metadata: { name, namespace } }) =>
  rbac("RoleBinding", name, namespace, { roleRef: { kind, name }, subjects: [{ kind: "User", name: user }] });
const granted = (user, each) => [each, binding(user, each)];
const remove = (object) => plane.request("DELETE", pathOf(object, true));

const readsRbac = rule(["list", "watch"], ["roles", "rolebindings"], RBAC);
const podSpec = {
  serviceAccountName: "web",
  containers: [{ name: "web", image: "web", args: [SECRET], env: [{ name: "PASSWORD", value: SECRET }] }],
};
const inShop = (apiVersion, kind, name, spec) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: "shop", annotations: { note: SECRET } },
  spec,
});
const labels = { app: "web" };
await plane.put([
  inShop("v1", "ServiceAccount", "web"),
  ...granted("limited", role("reader", "shop", readsRbac)),
  ...granted("limited", role("reader", "depot", readsRbac)),
  ...granted("ann", role("pods", "shop", rule(["get"], ["pods", "pods/log"]))),
  ...granted("ann", role("pods", "depot", rule(["get"], ["pods"]))),
  ...granted("ann", {
    ...role("leftover", undefined, rule(["list"], ["nodes"])),
    aggregationRule: { clusterRoleSelectors: [{ matchLabels: { reflectors: "leftover" } }] },
  }),
]);
await plane.put([
  inShop("v1", "Pod", "debug", podSpec),
  inShop("apps/v1", "Deployment", "web", {
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: podSpec },
  }),
]);

const kubeconfigs = { explorer: plane.kubeconfig("explorer"), limited: plane.kubeconfig("limited", "test", "shop") };
const contextOf = (user) => loadKubeconfig(kubeconfigs[user]).contexts[0];
const as = (user) => ({ env: { KUBECONFIG: kubeconfigs[user] } });
const find = (cache, name) => cache.snapshot().roles.find((each) => each.name === name);

async function cacheOf(user, options) {
  const cache = await ClusterCache.open(contextOf(user), { env: {}, ...options });
  onTestFinished(() => cache.close());
  return cache;
}

async function served(user) {
  const server = await serve([], as(user));
  onTestFinished(() => server.stop());
  const base = `${server.url}api/v1/contexts/test`;
  return { base, get: async (route) => (await fetch(`${base}/${route}`)).json() };
}

/** The statuses that a page would be sent, as they arrive. */
async function statusesFrom(base) {
  const statuses = [];
  const [response] = await once(http.get(`${base}/events`), "response");
  onTestFinished(() => void response.destroy());
  createInterface(response)
    .on("line", (line) => line.startsWith("data: ") && statuses.push(JSON.parse(line.slice(6))))
    .on("error", () => {});
  await eventually(() => expect(statuses[0]).toMatchObject({ revision: expect.stringMatching(/^[0-9a-f]{8}-\d+$/) }));
  return statuses;
}

/** Until the test ends. The API server's authorizer learns of either change a moment after it is stored. */
async function grantLimited(objects, resourceAttributes) {
  const allowed = (expected) =>
    eventually(async () => expect(await plane.allows({ user: "limited", resourceAttributes })).toBe(expected));
  const revoke = () => Promise.all(objects.map(remove)).then(() => allowed(false));
  await plane.put(objects);
  onTestFinished(revoke);
  await allowed(true);
  return revoke;
}

test("a list read in pages equals the list read whole", async () => {
  const client = new ApiClient(contextOf("explorer"), { env: {} });
  const paged = await list(client, RBAC_TYPES[0], undefined, 7);
  const { body } = await plane.request("GET", `/apis/${RBAC}/v1/clusterroles`);
  expect([...paged.items.keys()]).toEqual(body.items.map(({ metadata }) => `/${metadata.name}`));
  const pages = () => requestsOfRolegraph(plane).flatMap(({ requestURI }) => /limit=7&.*/.exec(requestURI) ?? []);
  await eventually(() => expect(new Set(pages()).size).toBe(Math.ceil(body.items.length / 7)));
});

test("discovery gives each resource its scope, and its subresources", async () => {
  const { resources, gaps, problems } = await loadSnapshot(contextOf("explorer"), "rbac", { env: {} });
  expect([gaps, problems]).toEqual([[], []]);
  for (const expected of [
    { group: "", name: "nodes", namespaced: false, kind: "Node", shortNames: ["no"] },
    { group: "apps", name: "deployments/scale", namespaced: true },
  ])
    expect(resources).toContainEqual(expect.objectContaining(expected));
});

test("a cache follows creates, updates and deletes", async () => {
  const cache = await cacheOf("explorer");
  for (const verbs of [["get"], ["get", "list"]]) {
    await plane.put([role("changing", "shop", rule(verbs, ["pods"]))]);
    await eventually(() => expect(find(cache, "changing").rules[0].verbs).toEqual(verbs));
  }
  await remove(role("changing", "shop"));
  await eventually(() => expect(find(cache, "changing")).toBeUndefined());
  expect(cache.health()).toEqual({ polled: false });
});

test("a cache follows accounts and namespaces by their metadata alone", async () => {
  const cache = await cacheOf("explorer");
  const strict = { name: "strict", labels: { "pod-security.kubernetes.io/enforce": "restricted" } };
  await plane.put([{ apiVersion: "v1", kind: "Namespace", metadata: strict }, inShop("v1", "ServiceAccount", "new")]);
  await eventually(() => {
    const { namespaces, serviceAccounts } = cache.snapshot();
    expect(namespaces.find(({ name }) => name === "strict").podSecurity).toBe("restricted");
    expect(serviceAccounts.find(({ name }) => name === "new").namespace).toBe("shop");
  });
});

test("a namespace-only user gets the context's namespace, and a gap for every list", async () => {
  const { roles, gaps } = await loadSnapshot(contextOf("limited"), "all", { env: {} });
  expect(roles.map(({ namespace, name }) => `${namespace}/${name}`)).toEqual(["shop/pods", "shop/reader"]);
  expect(gaps.map(({ resource, readIn }) => [resource, readIn])).toEqual(
    ALL_TYPES.map(({ resource }) => [resource, ["roles", "rolebindings"].includes(resource) ? ["shop"] : []]),
  );
});

test("each namespace that is asked for is read once, if it may be", async () => {
  const namespaces = ["depot", "kube-system", "depot"];
  const { roles, gaps } = await loadSnapshot(contextOf("limited"), "rbac", { env: {}, namespaces });
  expect(roles.map(({ namespace }) => namespace)).toEqual(["depot", "depot"]);
  expect(gaps.find(({ resource }) => resource === "roles").readIn).toEqual(["depot"]);
});

test("what depends on unread data is unknown, with status 2, until --namespaces brings it in", async () => {
  const unread = await rolegraph("can-i get pods --as ann -n depot", as("limited"));
  expect([unread.status, unread.stdout]).toEqual([2, expect.stringMatching(/^unknown/)]);
  const read = await rolegraph("can-i get pods --as ann -n depot --namespaces shop,depot", as("limited"));
  expect([read.status, read.stdout]).toEqual([0, expect.stringMatching(/^yes/)]);
  expect(read.stderr).toContain("partial");
});

test("a list that may not be watched is polled and never stale, and is given up when it is forbidden", async () => {
  const revoke = await grantLimited(
    granted("limited", role("lister", undefined, rule(["list"], ["clusterroles"], RBAC))),
    {
      verb: "list",
      group: RBAC,
      resource: "clusterroles",
    },
  );
  let wasStale = false;
  const onChange = () => (wasStale ||= cache.health().stale !== undefined);
  const cache = await cacheOf("limited", { timing: { retryMs: 100, pollMs: 500 }, onChange });
  await eventually(() => expect(cache.health().polled).toBe(true));
  await plane.put([role("polled", undefined, rule(["get"], ["pods"]))]);
  await eventually(() => expect(find(cache, "polled")).toMatchObject({ rules: [{ verbs: ["get"] }] }));
  expect(wasStale).toBe(false);

  await revoke();
  await eventually(() => expect(find(cache, "polled")).toBeUndefined());
  expect(cache.snapshot().gaps.map(({ resource }) => resource)).toContain("clusterroles");
  expect(cache.health()).toEqual({ polled: false });
});

test("binding the ClusterRole that the command prints closes every gap, in an open cache too", async () => {
  const cache = await cacheOf("limited", { timing: { retryMs: 100, pollMs: 500 } });
  const { stderr } = await rolegraph("snapshot", as("limited"));
  const readerRoleYaml = /ClusterRole[^\n]*:\n((?: {2}.*\n)+)/.exec(stderr)[1];
  const parsed = JSON.parse(
    plane.kubectl(["create", "--dry-run=client", "-o", "json", "-f", "-"], readerRoleYaml).stdout,
  );
  await grantLimited(granted("limited", parsed), { verb: "watch", group: "batch", resource: "cronjobs" });

  await eventually(() => expect([cache.snapshot().gaps, cache.health()]).toEqual([[], { polled: false }]));
  expect(await rolegraph("can-i delete pods --as ann", as("limited"))).toMatchObject({ status: 1, stderr: "" });
});

test("a stored rule that no feeder explains counts, and is shown as such", async () => {
  expect(await plane.allows({ user: "ann", resourceAttributes: { verb: "list", resource: "nodes" } })).toBe(true);
  const { status, stdout } = await rolegraph("can-i list nodes --as ann", as("explorer"));
  expect([status, stdout]).toEqual([0, expect.stringContaining("no present feeder explains it")]);
});

test.for(["explorer", "limited"])("a snapshot taken by %s gives the cluster's answers", async (user) => {
  const file = scratchFile(`${user}.json`, (await rolegraph("snapshot", as(user))).stdout);
  for (const question of ["who-can list nodes", "access --as ann -n shop", "can-i delete pods --as ann -n shop"]) {
    expect(await rolegraphJson([...question.split(" "), "-f", file])).toEqual(await rolegraphJson(question, as(user)));
  }
});

test("a snapshot holds a workload's account, and nothing of its containers or annotations", async () => {
  const snapshot = await loadSnapshot(contextOf("explorer"), "all", { env: {} });
  expect(snapshot.workloads.map(({ kind, serviceAccount }) => `${kind} ${serviceAccount}`)).toEqual([
    "Pod web",
    "Deployment web",
  ]);
  for (const text of [JSON.stringify(snapshot), (await rolegraph("snapshot", as("explorer"))).stdout]) {
    expect(text).toContain('"debug"');
    expect(text).not.toMatch(/hunter2|PASSWORD/);
  }
});

test("me is the kubeconfig's user, and a review that is forbidden says so", async () => {
  const { get } = await served("limited");
  expect(await get("me")).toEqual({ user: "limited", groups: ["guests", "system:authenticated"] });
  expect(await get("review?user=ann&verb=get&resource=pods&namespace=shop")).toMatchObject({
    status: 502,
    detail: expect.stringContaining('cannot create resource "subjectaccessreviews"'),
    hint: expect.stringContaining("administrator"),
  });
});

test("the API server's review agrees with each proof", async () => {
  const { get } = await served("explorer");
  for (const [query, allowed] of [
    ["user=ann&verb=get&resource=pods/log&namespace=shop", true],
    ["user=ann&verb=get&resource=pods/log&namespace=depot", false],
    ["group=system:monitoring&verb=get&url=/metrics", true],
    ["user=ann&verb=get&url=/metrics", false],
  ])
    expect(await get(`review?${query}`), query).toMatchObject({ allowed, agrees: true });
});

test("a change is announced by a server-sent event, whose revision answers with it", async () => {
  const { base, get } = await served("explorer");
  const statuses = await statusesFrom(base);
  await plane.put(granted("bob", role("announced", "shop", rule(["get"], ["services"]))));
  await eventually(async () => {
    const { revision } = statuses.at(-1);
    const answer = await get(`can-i?user=bob&verb=get&resource=services&namespace=shop&revision=${revision}`);
    expect(answer.verdict).toBe("yes");
  });
  expect(statuses.at(-1).revision).not.toBe(statuses[0].revision);
});

test("while the API server is down the last data stays, marked stale; after its restart changes arrive again", async () => {
  const caches = [await cacheOf("explorer"), await cacheOf("limited")];
  const before = caches.map((cache) => cache.snapshot());
  const { base, get } = await served("explorer");
  const statuses = await statusesFrom(base);

  await plane.killApiServer();
  try {
    await eventually(() => {
      for (const cache of caches) expect(cache.health().stale.error.message).toContain("the connection was refused");
      expect(Date.parse(statuses.at(-1).stale.since)).not.toBeNaN();
    });
    expect(caches.map((cache) => cache.snapshot())).toEqual(before);
    expect(await get("can-i?user=ann&verb=get&resource=pods&namespace=shop")).toMatchObject({
      verdict: "yes",
      stale: { hint: expect.any(String) },
    });
  } finally {
    await plane.startApiServer();
  }

  await plane.put([role("after-restart", "shop", rule(["get"], ["pods"]))]);
  await eventually(() => {
    for (const cache of caches) {
      expect(find(cache, "after-restart")).toMatchObject({ namespace: "shop", rules: [{ verbs: ["get"] }] });
      expect(cache.health()).toEqual({ polled: false });
    }
    expect(statuses.at(-1).stale).toBeUndefined();
  });
});

test("the audit log holds Rolegraph's requests, so the closing check can fail", async () => {
  const cache = await cacheOf("explorer");
  await cache.client.review("self", {});
  const seen = () => new Set(requestsOfRolegraph(plane).map(({ verb }) => verb));
  await eventually(() => expect(seen()).toEqual(new Set(["get", "list", "watch", "create"])));

  const listed = requestsOfRolegraph(plane).find(({ verb }) => verb === "list");
  for (const change of [{ verb: "delete" }, { verb: "create" }, { objectRef: { resource: "secrets" } }]) {
    const auditLog = scratchFile("audit.log", `${JSON.stringify({ ...listed, ...change })}\n`);
    expect(() => assertOnlyRead({ auditLog })).toThrow(listed.requestURI);
  }
});

test("the API server is asked to end each watch before its silence would count as a lost connection", () => {
  const watches = requestsOfRolegraph(plane).filter(({ verb }) => verb === "watch");
  expect(new Set(watches.map(({ requestURI }) => /timeoutSeconds=(\d+)/.exec(requestURI)[1]))).toEqual(new Set(["70"]));
});
