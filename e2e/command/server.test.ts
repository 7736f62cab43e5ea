import { afterAll, expect, test } from "vitest";
import { serve, spawnRolegraph } from "../support/command.ts";
import { send } from "../support/http.ts";

const server = await serve(["-f", "e2e/cases/view-flows-into-edit.yaml"]);
const api = `${server.url}api/v1/contexts`;
afterAll(server.stop);

test("with -f the context is called files, and it answers the questions", async () => {
  const get = async (path) => (await send(api + path)).json();
  expect((await get("")).items).toMatchObject([{ name: "files" }]);
  expect((await get("/files/aggregation?role=edit")).items.map(({ name }) => name)).toContain("crate-view");
  expect((await get("/files/access?user=tester&namespace=orchard&q=crates")).items).toMatchObject([
    { resource: "crates" },
  ]);
  expect((await get("/files/who-can?verb=get&resource=pods&namespace=orchard")).items[0].subject.name).toBe("tester");
});

test.each([
  ["/absent/summary", 404],
  ["/files/absent", 404],
  ["/files/aggregation?role=absent", 404],
  ["/files/who-can?verb=get", 400],
  ["/files/who-can?verb=get&resource=pods&namespce=a", 400],
  ["/files/roles?revision=old", 409],
  ["/%E0/summary", 400],
])("%s is a problem with a next step", async (path, status) => {
  const response = await send(api + path);
  expect(response.headers["content-type"]).toMatch(/^application\/problem\+json/);
  expect(response.json()).toMatchObject({ status, detail: expect.any(String), hint: expect.any(String) });
});

test.each([
  { host: "rebound.test:7222" },
  { host: "127.0.0.1.rebound.test" },
  { origin: "https://other.test" },
  { origin: "null" },
  { "sec-fetch-site": "cross-site" },
  { "sec-fetch-site": "same-site" },
])("the guard refuses %j on every route", async (headers) => {
  for (const url of [server.url, `${server.url}healthz`, api, `${api}/files/snapshot`, `${api}/files/events`]) {
    expect((await send(url, { headers })).status).toBe(403);
  }
});

test("a link from another site opens the app, but not the API", async () => {
  const headers = { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" };
  expect([(await send(server.url, { headers })).status, (await send(api, { headers })).status]).toEqual([200, 403]);
});

test("a port in use is named, with the way out", async () => {
  const { status, stderr } = await spawnRolegraph(["--demo", "--no-open", "--port", new URL(server.url).port]);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/is in use.*\n.*--port/)]);
});

test("without a kubeconfig the demo is served", async () => {
  const demo = await serve([]);
  const { items } = (await send(`${demo.url}api/v1/contexts`)).json();
  await demo.stop();
  expect(items).toMatchObject([{ kind: "demo" }]);
});

test("a server with a proposed change answers the slow questions about it too", async () => {
  const changed = await serve(["-f", "e2e/cases/escalation-through-pod.yaml", "--delete", "clusterrolebinding/root"]);
  const { opened, closed } = (await send(`${changed.url}api/v1/contexts/files/diff-risks`)).json();
  await changed.stop();
  expect([opened.risks.total, opened.paths.total]).toEqual([0, 0]);
  expect(closed.paths.items).toContainEqual(
    expect.objectContaining({ subject: { kind: "User", name: "tester" }, target: "cluster-admin" }),
  );
});

test("a short link without --data-dir says what is needed", async () => {
  const response = await send(`${server.url}api/v1/links`, { method: "POST", body: "v1.A" });
  expect(response.json()).toMatchObject({ status: 404, hint: expect.stringContaining("--data-dir") });
});
