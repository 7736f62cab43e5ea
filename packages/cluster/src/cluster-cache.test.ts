import { expect, onTestFinished, test } from "vitest";
import { ClusterCache } from "./cluster-cache.ts";
import { CLUSTER_ROLES, fakeServer, listOf, role } from "./testing/fake-server.ts";
import { eventually } from "./testing/fixtures.ts";

const NEVER = 3_600_000;

/** A cache of a server whose ClusterRoles are `scene.names`. `scene.answer` may take their calls first. */
async function mirrored({ pollMs = NEVER, path = CLUSTER_ROLES, ...given } = {}) {
  const scene = { names: ["a"], version: "1", ...given };
  const server = await fakeServer((call) => {
    scene.anyCall?.(call);
    if (call.path !== path || scene.answer?.(call)) return;
    if (!call.watch) call.send(listOf(scene.names, { resourceVersion: scene.version }));
  });
  const history = [];
  const names = () => cache.snapshot().roles.map(({ name }) => name);
  const onChange = () => history.push({ names: names(), ...cache.health() });
  const cache = await ClusterCache.open(server.context, { env: {}, timing: { retryMs: 20, pollMs }, onChange });
  onTestFinished(() => cache.close());
  const callsOf = (watch) => server.calls.filter((call) => call.path === path && call.watch === watch);
  const nth = (watch) => (index) => eventually(() => callsOf(watch)[index] ?? expect.fail("No such call yet."));
  const shows = (expected) => eventually(() => expect(names()).toEqual(expected));
  return { scene, server, cache, history, shows, watch: nth(true), list: nth(false), lists: () => callsOf(false) };
}

test.for(["event", "status"])("410 as a watch's %s leads to a new list, and is no staleness", async (form) => {
  const { scene, watch, shows, history } = await mirrored();
  const first = await watch(0);
  Object.assign(scene, { names: ["b"], version: "7" });
  scene.answer = (call) => call.query.resourceVersion === "1" && call.fail(410);
  if (form === "event") first.emit("ERROR", { code: 410, message: "too old resource version" });
  first.response.end();
  await shows(["b"]);
  expect((await watch(form === "event" ? 1 : 2)).query.resourceVersion).toBe("7");
  expect(history.filter(({ stale }) => stale)).toEqual([]);
});

test("a dropped watch resumes from its last event without a new list", async () => {
  const { watch, shows, lists, cache } = await mirrored();
  const first = await watch(0);
  first.emit("ADDED", role("b", "5"));
  await shows(["a", "b"]);
  first.response.write('{"type":"ADDED","obj', first.drop);
  const second = await watch(1);
  expect(second.query.resourceVersion).toBe("5");
  second.emit("DELETED", role("a", "6"));
  await shows(["b"]);
  expect([lists().length, cache.health().stale]).toEqual([1, undefined]);
});

test("bookmarks and updates that change no answer move the watch on and leave the snapshot alone", async () => {
  const { watch, cache } = await mirrored();
  const [first, before] = [await watch(0), cache.snapshot()];
  first.emit("MODIFIED", role("a", "2"));
  first.emit("BOOKMARK", { metadata: { resourceVersion: "9" } });
  first.response.end();
  expect((await watch(1)).query.resourceVersion).toBe("9");
  expect(cache.snapshot()).toBe(before);
});

test("a new list of the same objects in another order leaves the snapshot alone", async () => {
  const { scene, watch, cache } = await mirrored({ names: ["b", "a"] });
  const [first, before] = [await watch(0), cache.snapshot()];
  scene.names = ["a", "b"];
  first.emit("ERROR", { code: 410 });
  await watch(1);
  expect(cache.snapshot()).toBe(before);
});

test("a watch that reports a failure marks the data stale, and causes no new list", async () => {
  const { watch, history, lists } = await mirrored();
  (await watch(0)).emit("ERROR", { code: 429, message: "storage is starting" });
  await watch(1);
  expect(history[0].stale.error.message).toContain("storage is starting");
  expect(lists()).toHaveLength(1);
});

test("a line that is no event leads to a new list", async () => {
  const { scene, watch, shows } = await mirrored();
  const first = await watch(0);
  scene.names = ["b"];
  first.response.write("<html>\n");
  await shows(["b"]);
});

test.for([429, 500])("while watches get %i the last data stays, stale since the first failure", async (status) => {
  const { scene, cache, watch, shows } = await mirrored({
    answer: (call) => call.watch && call.fail(status, { "retry-after": "0" }),
  });
  const { since } = await eventually(() => cache.health().stale ?? expect.fail("Not stale yet."));
  await watch(25);
  expect(cache.health().stale.since).toBe(since);
  await shows(["a"]);
  scene.answer = undefined;
  await eventually(() => expect(cache.health().stale).toBeUndefined());
});

test("a starting server's refusals cost no data, and do not turn watching into polling", async () => {
  const { scene, watch, history, shows } = await mirrored();
  const first = await watch(0);
  let refusals = 3;
  scene.answer = (call) => refusals-- > 0 && call.fail(403);
  first.drop();
  (await watch(2)).emit("ADDED", role("b", "2"));
  await shows(["a", "b"]);
  expect(history.filter(({ names, polled }) => names.length === 0 || polled)).toEqual([]);
});

test("a namespace's data outlasts one refusal", async () => {
  const { scene, history, list } = await mirrored({
    pollMs: 20,
    path: "/apis/rbac.authorization.k8s.io/v1/namespaces/default/roles",
    anyCall: (call) => call.path.endsWith("/v1/roles") && call.fail(403),
  });
  let refusals = 1;
  scene.answer = (call) => !call.watch && refusals-- > 0 && call.fail(403);
  await list(5);
  expect(new Set(history.map(({ names }) => names.join()))).toEqual(new Set(["a"]));
});

test("closing a cache closes all of its connections", async () => {
  const { server, cache, watch } = await mirrored();
  await watch(0);
  cache.close();
  await eventually(() => expect(server.sockets.size).toBe(0));
});
