import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { ApiClient } from "./client.ts";
import { ClusterError } from "./errors.ts";
import { whoAmI } from "./access-reviews.ts";
import { fakeServer, listOf } from "./testing/fake-server.ts";
import { contextOf, eventually, failureOf } from "./testing/fixtures.ts";

const AT_ONCE = { "retry-after": "0" };

function inTurn(...steps) {
  return fakeServer((call) => steps.shift()?.(call));
}

test("a throttled request is sent again", async () => {
  const throttle = (call) => call.fail(429, AT_ONCE);
  const { client } = await inTurn(throttle, throttle, (call) => call.send({ ok: true }));
  expect(await client.get("/x")).toEqual({ ok: true });
});

test("a throttled request waits for Retry-After, unless its client is closed", async () => {
  const { context, client, calls } = await fakeServer((call) => {
    if (call.path === "/slow") call.fail(429, { "retry-after": "30" });
  });
  const abort = new AbortController();
  const failure = failureOf(new ApiClient(context, { env: {}, signal: abort.signal }).get("/slow"));
  await eventually(() => expect(calls).toHaveLength(1));
  for (let trip = 0; trip < 5; trip++) await client.get("/other");
  abort.abort();
  expect(await failure).toBeInstanceOf(ClusterError);
  expect(calls.filter(({ path }) => path === "/slow")).toHaveLength(1);
});

test("endless throttling ends in an error", async () => {
  const { client } = await fakeServer((call) => call.fail(429, AT_ONCE));
  await expect(client.get("/x")).rejects.toMatchObject({ apiStatus: 429 });
});

test("refused credentials get one more try, whatever came before", async () => {
  const refuse = (call) => call.fail(401);
  const once = await inTurn((call) => call.fail(429, AT_ONCE), refuse);
  await expect(once.client.get("/x")).resolves.toEqual(listOf([]));
  const twice = await inTurn(refuse, refuse);
  await expect(twice.client.get("/x")).rejects.toMatchObject({ apiStatus: 401 });
});

test("a kept connection that the server has dropped is replaced", async () => {
  const { client, calls } = await inTurn(undefined, (call) => call.drop());
  await client.get("/x");
  await expect(client.get("/x")).resolves.toEqual(listOf([]));
  expect(calls).toHaveLength(3);
});

test.for([
  ["before", (call) => call.drop()],
  ["in the middle of", (call) => call.response.write('{"items":[', call.drop)],
])("a connection dropped %s an answer is named as the cause", async ([, answer]) => {
  const { client } = await fakeServer(answer);
  await expect(client.get("/x")).rejects.toThrow("the connection was dropped");
});

test("a page that is not JSON is not quoted", async () => {
  const { client, url } = await fakeServer(({ response }) => response.end("<html>Sign in</html>"));
  expect((await failureOf(client.get("/x"))).message).toBe(`${url} did not answer as a Kubernetes API server does.`);
});

test("a redirect is followed on the same host, and not for ever", async () => {
  const { client, calls } = await fakeServer(
    (call) => call.path !== "/there" && call.fail(307, { location: call.path === "/x" ? "/there" : "/loop" }),
  );
  await expect(client.get("/x")).resolves.toEqual(listOf([]));
  await expect(client.get("/loop")).rejects.toMatchObject({ apiStatus: 307 });
  expect(calls).toHaveLength(13);
});

test("a redirect to another host is named and not followed", async () => {
  const other = await inTurn();
  const { client } = await fakeServer((call) =>
    call.fail(307, { location: other.url.replace("127.0.0.1", "localhost") }),
  );
  await expect(client.get("/x")).rejects.toThrow("redirects to http://localhost");
  expect(other.calls).toEqual([]);
});

test("a failure of the server is tried again only with Retry-After", async () => {
  const { client } = await inTurn(
    (call) => call.fail(500, AT_ONCE),
    (call) => call.fail(503),
  );
  await expect(client.get("/x")).rejects.toMatchObject({ apiStatus: 503 });
});

test("one cut connection is tried again", async () => {
  const { client } = await inTurn((call) => call.response.write('{"items":[', call.drop));
  await expect(client.get("/x")).resolves.toEqual(listOf([]));
});

test("an answer that stalls is named as such", async () => {
  const { client } = await fakeServer(({ response }) => response.write('{"items":['));
  vi.useFakeTimers({ toFake: ["setTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const failure = failureOf(client.get("/x"));
  while (client.bytesRead === 0) await new Promise((resolve) => setImmediate(resolve));
  vi.advanceTimersByTime(20_000);
  expect((await failure).message).toContain("stopped halfway");
});

test("a compressed answer is read", async () => {
  const { client } = await fakeServer(({ response }) =>
    response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync('{"ok":true}')),
  );
  expect(await client.get("/x")).toEqual({ ok: true });
});

test("a path in the server's address comes before every request's", async () => {
  const { url, calls } = await inTurn();
  await new ApiClient(contextOf({ server: `${url}/k8s/clusters/c-1/` }), { env: {} }).get("/api");
  expect(calls[0].path).toBe("/k8s/clusters/c-1/api");
});

test("no credential is sent over plain HTTP", async () => {
  const { url, calls } = await inTurn();
  await new ApiClient(contextOf({ server: url }, { token: "t", username: "u", password: "p" }), { env: {} }).get("/x");
  expect(calls[0].headers.authorization).toBeUndefined();
});

test("a watch event may be cut anywhere, even inside a character", async () => {
  const bytes = Buffer.from('"first"\n"é"\n');
  const cut = bytes.indexOf("é") + 1;
  const { client, calls } = await fakeServer(({ response }) => response.write(bytes.subarray(0, cut)));
  const seen = [];
  for await (const event of await client.watch("/x", undefined, new AbortController().signal)) {
    if (seen.push(event) === 1) calls[0].response.end(bytes.subarray(cut));
  }
  expect(seen).toEqual(["first", "é"]);
});

test("a server too old to say who the user is gets a hint that helps", async () => {
  const { client } = await fakeServer((call) => call.fail(404));
  expect((await failureOf(whoAmI(client))).hint).toContain("--as");
});
