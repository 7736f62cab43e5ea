import { readdirSync } from "node:fs";
import { encodeLinkData } from "@rolegraph/links";
import { QUESTIONS } from "@rolegraph/questions";
import { afterAll, expect, test } from "vitest";
import { role, snapshotOf } from "../../packages/rbac/src/testing/build.ts";
import { rolegraph, SCRATCH, scratchFile, serve } from "../support/command.ts";
import { send } from "../support/http.ts";

const TOKEN = "a-token-of-enough-length";
const DATA = `${SCRATCH}/links`;
const ARGS = [
  "--demo",
  "--base-path",
  "/tools/rbac/",
  "--data-dir",
  DATA,
  "--allowed-host",
  "rbac.example.test",
  "--log-level",
  "info",
];
const [server, replica] = await Promise.all([
  serve([...ARGS, "--token-file", scratchFile("token", `${TOKEN}\n`)]),
  serve([...ARGS, "--data-quota", "0"], { env: { ROLEGRAPH_TOKEN: TOKEN } }),
]);
afterAll(() => Promise.all([server.stop(), replica.stop()]));

const bearer = { authorization: `Bearer ${TOKEN}` };
const api = (route, options?, at = server) => send(`${at.url}api/v1/${route}`, options);
const signIn = (token, at?) =>
  api(
    "session",
    { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify({ token }) },
    at,
  );
const upload = (body, at?) =>
  api("links", { method: "POST", headers: { ...bearer, "content-type": "text/plain" }, body }, at);

test.each([
  [{}, "would see all that this server's account sees"],
  [{ ROLEGRAPH_TOKEN: "" }, "fewer than 16 characters"],
])("beyond loopback it does not start with %j", async (env, cause) => {
  expect(await rolegraph("--demo --no-open --port 0 --host 0.0.0.0", { env })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(cause),
  });
});

test("every route of the API needs the token, and the probes do not", async () => {
  const { paths } = (await api("openapi.json", { headers: bearer })).json();
  for (const route of Object.keys(paths).filter((each) => each !== "/api/v1/session")) {
    const { status } = await send(server.url + route.slice(1).replace("{context}", "demo").replace("{id}", "0"));
    expect([route, status]).toEqual([route, !route.endsWith("z") ? 401 : 200]);
  }
});

test("the OpenAPI description has every question, with the parameters of its schema", async () => {
  const { paths, servers } = (await api("openapi.json", { headers: bearer })).json();
  expect(Object.keys(paths)).toEqual(
    expect.arrayContaining(
      Object.keys(QUESTIONS)
        .filter((name) => !QUESTIONS[name].needs?.includes("auditLog"))
        .map((name) => `/api/v1/contexts/{context}/${name}`),
    ),
  );
  expect(paths["/api/v1/contexts/{context}/who-can"].get.parameters).toContainEqual({
    name: "verb",
    description: expect.any(String),
    in: "query",
    required: true,
    schema: { type: "string", minLength: 1 },
  });
  expect(servers).toEqual([{ url: "/tools/rbac" }]);
});

test("the token is exchanged for a cookie that any replica takes, and that cannot be made to last longer", async () => {
  const [cookie] = (await signIn(TOKEN)).headers["set-cookie"];
  expect(cookie).toMatch(/Path=\/tools\/rbac;.*HttpOnly; SameSite=Strict/);
  expect(cookie).not.toContain(TOKEN);
  const status = async (value) =>
    (await api("contexts/demo/risks", { headers: { cookie: value, host: "rbac.example.test" } }, replica)).status;
  expect([await status(cookie.split(";")[0]), await status(cookie.replace("=", "=9"))]).toEqual([200, 401]);
});

test("guessing the token is slowed down", async () => {
  const statuses = [];
  for (let attempt = 0; attempt < 11; attempt++) statuses.push((await signIn("wrong", replica)).status);
  expect([statuses[0], statuses.at(-1)]).toEqual([401, 429]);
});

test("the app is under the base path, with a policy that allows nothing inline", async () => {
  expect((await send(server.url.slice(0, -1))).headers.location).toBe("/tools/rbac/");
  const { headers, text } = await send(server.url);
  expect(headers["content-security-policy"]).not.toContain("unsafe");
  expect(text).toContain(`nonce="${/nonce-([^']+)/.exec(headers["content-security-policy"])[1]}"`);
});

test("a short link is stored once under its hash, within the limits", async () => {
  const dataOf = (name) => encodeLinkData({ snapshot: snapshotOf([role(name)]) });
  const [first, again] = await Promise.all([upload(dataOf("a")), upload(dataOf("a"))]);
  const { id } = first.json();
  expect([again.json(), readdirSync(DATA)]).toEqual([{ id }, [id]]);
  expect((await api(`links/${id}`, { headers: bearer }, replica)).json()).toEqual({ data: dataOf("a") });
  const refused = [
    await upload("v1.junk"),
    await upload("A".repeat(5_000_000)),
    await upload(dataOf("b"), replica),
    await api("links/..%2Ftoken", { headers: bearer }),
  ];
  expect([refused.map(({ status }) => status), readdirSync(DATA)]).toEqual([[400, 413, 507, 404], [id]]);
});

test("the log is JSON, without the token or the names that were asked about", async () => {
  await api("contexts/demo/access?user=someone-private", { headers: bearer });
  await expect.poll(server.log).toContain("/contexts/demo/access");
  expect(
    server
      .log()
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).msg),
  ).toContain("request");
  expect(server.log()).not.toMatch(/someone-private|a-token-of/);
});

test("requests beyond the rate are refused, and a signal ends event streams and the process cleanly", async () => {
  const limited = await serve(["--demo", "--rate-limit", "2"]);
  const events = await fetch(`${limited.url}api/v1/contexts/demo/events`);
  const statuses = [
    await api("contexts", {}, limited),
    await api("contexts", {}, limited),
    await send(`${limited.url}healthz`),
  ].map(({ status }) => status);
  expect([statuses, await limited.stop()]).toEqual([
    [200, 429, 200],
    [0, null],
  ]);
  expect(await events.text()).toContain("revision");
});
