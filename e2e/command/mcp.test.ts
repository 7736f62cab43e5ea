/** `rolegraph mcp`, through the SDK's own client, which checks each answer against the tool's output schema. */
import { readFileSync } from "node:fs";
import path from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { QUESTIONS } from "@rolegraph/questions";
import { afterAll, expect, test } from "vitest";
import { binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { BIN, ENV, rolegraph, ROOT, SCRATCH, scratchFile, spawnRolegraph } from "../support/command.ts";
import { fileOf } from "../support/objects.ts";
import { CALLS, CHANGE_FILE, DEMO_WITH_CHANGE } from "../support/questions.ts";

async function connect(...flags) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [BIN, "mcp", ...flags],
      env: ENV,
      cwd: ROOT,
      stderr: "ignore",
    }),
  );
  const { tools } = await client.listTools();
  afterAll(() => client.close());
  return { tools, call: (name, params) => client.callTool({ name, arguments: params }) };
}

const many = (amount, make) => Array.from({ length: amount }, (_, index) => make(index));
const crowd = fileOf("crowd.json", [
  role("reader", [rule("get", "example.com", "crates")]),
  binding("crowd", "reader", ...many(300, (index) => `user-${index}`)),
  ...many(400, (index) => binding(`again-${index}`, "reader", "ann")),
]);
const history = path.join(SCRATCH, "mcp-history");
const readers = (...names) => fileOf("readers.json", [binding("readers", "view", ...names)]);
for (const names of [["ann"], ["ann", "bob"]])
  await rolegraph(["record", "-f", readers(...names), "--data-dir", history]);
const log = scratchFile(
  "mcp-audit.log",
  JSON.stringify({
    ...{ kind: "Event", apiVersion: "audit.k8s.io/v1", stage: "ResponseComplete", verb: "list" },
    ...{ user: { username: "ann" }, objectRef: { resource: "pods" }, responseStatus: { code: 200 } },
  }),
);
const [demo, informed, crowded] = await Promise.all([
  connect(...DEMO_WITH_CHANGE, "--tools", "all"),
  connect("-f", readers("ann", "bob"), "--audit-log", log, "--data-dir", history),
  connect("-f", crowd, "-f", scratchFile("broken.yaml", "kind: Role\nrules: [")),
]);

test("with --tools all, each question is a read-only tool with typed input and output", () => {
  expect(demo.tools.map(({ name }) => name)).toEqual(Object.keys(QUESTIONS).filter((name) => !QUESTIONS[name].needs));
  for (const { annotations, outputSchema } of demo.tools)
    expect([annotations.readOnlyHint, outputSchema.required]).toEqual([
      true,
      expect.arrayContaining(["partial", "unread"]),
    ]);
  expect(demo.tools.find(({ name }) => name === "who-can").inputSchema).toMatchObject({
    required: ["verb", "resource"],
    properties: {
      anywhere: { type: "boolean" },
      limit: { type: "integer" },
      change: { description: expect.any(String) },
    },
  });
});

test("an audit log and a history each add their tool", async () => {
  const added = informed.tools.filter(({ name }) => !crowded.tools.some((each) => each.name === name));
  expect(added.map(({ name }) => name)).toEqual(["usage", "history"]);
  const answer = async (name, params) => (await informed.call(name, params)).structuredContent;
  expect((await answer("usage", {})).items).toEqual([{ user: "ann", requests: 1, denied: 0 }]);
  expect((await answer("usage", { user: "ann", limit: 200 })).items).toContainEqual(
    expect.objectContaining({ name: "pods", used: ["list"], unused: ["get", "watch"] }),
  );
  expect((await answer("history", { verb: "get", resource: "pods" })).items).toMatchObject([
    { subject: { name: "bob" } },
  ]);
  await expect(informed.call("replay", {})).rejects.toThrow("Start rolegraph mcp with --tools all --audit-log FILE.");
});

test.each(Object.entries(CALLS))("%s gives a small answer that fits its schema", async (name, [params]) => {
  const { isError, structuredContent, content } = await demo.call(name, params);
  expect([isError, JSON.parse(content[0].text)]).toEqual([undefined, structuredContent]);
  expect(content[0].text.length).toBeLessThanOrEqual(30_000);
  expect(structuredContent.partial).toBe(structuredContent.shortened !== undefined);
});

test("an answer has its proof", async () => {
  expect((await demo.call("can-i", CALLS["can-i"][0])).structuredContent).toMatchObject(CALLS["can-i"][1]);
  const change = readFileSync(path.join(ROOT, CHANGE_FILE), "utf8");
  expect((await crowded.call("diff", { change })).structuredContent.outcomes).toHaveLength(2);
});

test("pages give every item once, and each says that it is partial", async () => {
  const names = [];
  for (let offset = 0; offset !== undefined;) {
    const { structuredContent: page, content } = await crowded.call("who-can", {
      verb: "get",
      resource: "crates.example.com",
      hideBuiltIn: true,
      offset,
      limit: 1000,
    });
    expect([page.partial, content[0].text.length <= 30_000]).toEqual([true, true]);
    names.push(...page.items.map(({ subject }) => subject.name));
    offset = page.nextOffset;
  }
  expect(names.toSorted()).toEqual(["ann", ...many(300, (index) => `user-${index}`)].sort());
  expect((await crowded.call("subjects", {})).structuredContent).toMatchObject({
    items: { length: 20 },
    nextOffset: 20,
  });
});

test("a list that is too long for one answer is shortened, and named", async () => {
  const { structuredContent } = await crowded.call("can-i", {
    user: "ann",
    verb: "get",
    resource: "crates.example.com",
  });
  expect(structuredContent).toMatchObject({
    verdict: "yes",
    partial: true,
    shortened: [{ field: "grants", shown: structuredContent.grants.length, total: 400 }],
  });
});

test("a mistake comes back as the tool's error, with the next step", async () => {
  expect(await demo.call("roles", { role: "observr" })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining("Did you mean ClusterRole observer?") }],
  });
  await expect(demo.call("apply", {})).rejects.toThrow('There is no tool "apply"');
});

test("it answers what was asked before its input ended, and then ends", async () => {
  const input = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "lint" } })}\n`;
  const { status, stdout } = await spawnRolegraph("mcp --demo", { input });
  expect([status, JSON.parse(stdout).result.structuredContent.total > 0]).toEqual([0, true]);
  expect(await spawnRolegraph("mcp", { input })).toMatchObject({ status: 2, stdout: "" });
});

test("a message that is too long gets an error, and the session goes on", async () => {
  await expect(demo.call("explain", { text: "x".repeat(11_000_000) })).rejects.toThrow("limit of 10 MiB");
  expect((await demo.call("summary", {})).isError).toBeUndefined();
});
