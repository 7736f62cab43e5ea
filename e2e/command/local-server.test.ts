/** What a server on a user's own machine gives, and to whom. */
import { readFileSync } from "node:fs";
import { encodeLinkData } from "@rolegraph/links";
import { afterAll, expect, test } from "vitest";
import { role, snapshotOf } from "../../packages/rbac/src/testing/build.ts";
import { rolegraph, SCRATCH, scratchFile, serve, spawnRolegraph } from "../support/command.ts";
import { send } from "../support/http.ts";

// The cluster has no address, so nothing is ever contacted.
const KUBECONFIG = [
  "--kubeconfig",
  scratchFile("two-contexts", {
    "current-context": "prod",
    contexts: ["prod", "staging"].map((name) => ({ name, context: { cluster: "none" } })),
    clusters: [{ name: "none", cluster: {} }],
  }),
];
const [config, data] = [`${SCRATCH}/local-config`, ["--data-dir", `${SCRATCH}/local-data`]];
const start = (...args) => serve(args, { guarded: true, env: { XDG_CONFIG_HOME: config } });
const [staging, storing, demo] = await Promise.all([
  start(...KUBECONFIG, "--context", "staging", "--log-level", "debug", ...data),
  start("--demo", ...data),
  start("--demo"),
]);
afterAll(() => Promise.all([staging, storing, demo].map((each) => each.stop())));

const token = readFileSync(`${config}/rolegraph/token`, "utf8").trim();
const bearer = { authorization: `Bearer ${token}` };
const api = (server, route, options?) => send(new URL(`api/v1/${route}`, server.url), { headers: bearer, ...options });

test("all but the demo alone ask for the user's token, which two that start at once share and never log", async () => {
  expect([staging, storing, demo].map(({ url }) => new URL(url).searchParams.get("token"))).toEqual([
    token,
    token,
    null,
  ]);
  const statuses = (headers) =>
    Promise.all([staging, storing, demo].map(async (each) => (await api(each, "contexts", { headers })).status));
  await send(staging.url);
  expect([await statuses({}), await statuses(bearer)]).toEqual([
    [401, 401, 200],
    [200, 200, 200],
  ]);
  await expect.poll(staging.log).toContain("/api/v1/contexts");
  expect(staging.log()).not.toContain(token);
});

test("a page's session is no cookie, and opens no other server, not even one with the same token", async () => {
  const body = JSON.stringify({ token, cookie: false });
  const { headers } = await api(staging, "session", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body,
  });
  const own = { headers: { "rolegraph-session": headers["rolegraph-session"] } };
  expect(headers["set-cookie"]).toBeUndefined();
  expect([(await api(staging, "contexts", own)).status, (await api(storing, "contexts", own)).status]).toEqual([
    200, 401,
  ]);
});

test("serve --context reaches no other context", async () => {
  expect((await api(staging, "contexts")).json().items).toMatchObject([{ name: "staging", current: true }]);
  for (const route of ["summary", "snapshot", "events", "timeline", "history", "snapshot?at=2026-01-01"])
    expect((await api(staging, `contexts/prod/${route}`)).json().detail).toBe('There is no context "prod".');
  expect((await api(staging, "fleet/summary")).text).not.toContain("prod");
  const statusOf = async (name) => {
    const body = encodeLinkData({ name, snapshot: snapshotOf([role("a")]) });
    const { id } = (
      await api(storing, "links", { method: "POST", headers: { ...bearer, "content-type": "text/plain" }, body })
    ).json();
    return (await api(staging, `links/${id}`)).status;
  };
  expect([await statusOf("prod"), await statusOf("staging"), await statusOf(undefined)]).toEqual([403, 200, 200]);
});

test("nor does mcp --context", async () => {
  const input = [
    { method: "tools/list" },
    { method: "tools/call", params: { name: "risks", arguments: { context: "prod" } } },
  ]
    .map((request, id) => `${JSON.stringify({ jsonrpc: "2.0", id, ...request })}\n`)
    .join("");
  const { stdout } = await spawnRolegraph(["mcp", ...KUBECONFIG, "--context", "staging"], { input });
  const [tools, call] = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).result);
  expect(JSON.stringify(tools)).not.toContain('"prod"');
  expect(call.content[0].text).toBe('There is no context "prod". Give the parameter context one of: staging.');
});

test.each([
  ["serve --demo --host 0.0.0.0 --no-token", "--no-token is for loopback"],
  ["serve --demo --host 0.0.0.0 --auth-proxy", "could pass for the proxy"],
  ["serve --demo --auth-proxy --proxy-address 0.0.0.0/0", "is not the address of a proxy"],
  ["serve --demo --proxy-address 127.0.0.1", "Add --auth-proxy"],
  ["link --pointer --defaults 1.33", "A pointer needs a live cluster"],
])("%s is refused", async (args, message) => {
  expect(await rolegraph(args)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
});
