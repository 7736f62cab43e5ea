/** The HTTP API as a program uses it: by its OpenAPI document, and with bodies. */
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { policyText } from "../support/checks.ts";
import { ROOT, SCRATCH, serve } from "../support/command.ts";
import { queryOf, send } from "../support/http.ts";
import { validatorOf } from "../support/openapi.ts";
import { CALLS, CHANGE_FILE, DELETIONS } from "../support/questions.ts";

const DATA = path.join(SCRATCH, "api-data");
const server = await serve(["--demo", "--data-dir", DATA]);
afterAll(server.stop);
const api = `${server.url}api/v1`;
const document = (await send(`${api}/openapi.json`)).json();
const differences = validatorOf(document);
const change = readFileSync(path.join(ROOT, CHANGE_FILE), "utf8");
const post = (route, body, type = "application/json") =>
  send(`${api}/${route}`, {
    method: "POST",
    headers: { "content-type": type },
    body: typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body),
  });
/** A posted change has no file name. */
const named = (text) => JSON.parse(text.replaceAll('"change.yaml"', JSON.stringify(CHANGE_FILE)));

test.each(Object.entries(CALLS))(
  "%s answers a POST and a GET as the document says",
  async (name, [params, expected]) => {
    const route = `/api/v1/contexts/{context}/${name}`;
    const body = {
      ...params,
      ...(params.group && { group: [params.group] }),
      ...(params.without && { without: [params.without] }),
      change,
      delete: DELETIONS.map(({ name }) => `clusterrolebinding/${name}`),
    };
    const posted = await post(`contexts/demo/${name}`, body);
    expect(named(posted.text)).toMatchObject({ ...expected, changeProblems: [] });
    const got = await send(`${api}/contexts/demo/${name}?${queryOf(params)}`);
    expect(
      [
        differences(route, "post", "request", body),
        differences(route, "post", 200, posted.json()),
        differences(route, "get", got.status, got.json()),
      ].flat(),
    ).toEqual([]);
  },
);

test("the document rejects an answer with a field missing, of another type, or not described", async () => {
  const answer = (await send(`${api}/contexts/demo/who-can?verb=get&resource=secrets`)).json();
  const [item] = answer.items;
  for (const wrong of [
    { ...item, subject: undefined },
    { ...item, subject: "ann" },
    { ...item, more: 1 },
  ])
    expect(
      differences(
        "/api/v1/contexts/{context}/who-can",
        "get",
        200,
        JSON.parse(JSON.stringify({ ...answer, items: [wrong] })),
      ),
    ).not.toEqual([]);
});

test("a file may be the whole body, whatever its encoding and content type", async () => {
  const policy = policyText({ can: { verbs: "get", resources: "secrets" }, never: ["Group/auditors"] });
  const verdictFor = async (...args) => (await post(...args)).json().checks[0].verdict;
  expect(await verdictFor("contexts/demo/check", policy, "application/x-www-form-urlencoded")).toBe("holds");
  expect(await verdictFor("contexts/demo/check", Buffer.from(`\uFEFF${policy}`, "utf16le"), "application/yaml")).toBe(
    "holds",
  );
  expect(await verdictFor(`contexts/demo/check?${queryOf({ policy })}`, change, "application/yaml")).toBe("violated");
  expect((await post("fleet/diff", change, "text/plain")).json().items[0]).toMatchObject({
    context: "demo",
    gained: [{ resources: ["secrets"] }],
  });
});

test("a POST stores nothing", async () => {
  const question = `${api}/contexts/demo/risks?group=auditors`;
  const before = (await send(question)).text;
  expect((await post("contexts/demo/risks", { group: ["auditors"], change })).json().total).toBeGreaterThan(
    JSON.parse(before).total,
  );
  expect((await send(question)).text).toBe(before);
  expect((await send(`${api}/contexts/demo/diff`)).status).toBe(400);
  expect(readdirSync(DATA)).toEqual([]);
});

test("a change that cannot be read in full makes the answer partial, and says where", async () => {
  expect((await post("contexts/demo/diff", { change: `${change}\n---\nkind: [` })).json()).toMatchObject({
    partial: true,
    changeProblems: [{ severity: "error", source: { file: "change.yaml" } }],
  });
});

test.each([
  ["{", 400, "not JSON"],
  [{ change: "foo: [" }, 400, "No Kubernetes object could be read from the change. change.yaml:1"],
  [{ change, method: "force" }, 400, '"method"'],
  [{ change, namespce: "shop" }, 400, '"namespce"'],
  [{ delete: ["role/search/reindexr"] }, 400, "Did you mean role/search/reindexer?"],
  [{ change: "#".repeat(4 << 20) }, 413, "limit of 4 MiB"],
])("a bad body is refused with its cause (%#)", async (body, status, cause) => {
  const problem = (await post("contexts/demo/diff", body)).json();
  expect([problem.status, `${problem.detail} ${problem.hint}`]).toEqual([status, expect.stringContaining(cause)]);
});
