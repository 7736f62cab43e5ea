import { createReadStream, readdirSync } from "node:fs";
import { readAuditLog, UsageLog, usageOf } from "@rolegraph/audit";
import { objectsToYaml, readManifests } from "@rolegraph/manifests";
import { formatRule, RBAC_GROUP } from "@rolegraph/rbac";
import { describe, expect, test } from "vitest";
import { binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { rolegraphJson, scratchFile } from "../support/command.ts";
import { inputPath, stateOfText } from "../support/inputs.ts";
import { fileOf } from "../support/objects.ts";

async function usageIn(chunks) {
  const log = new UsageLog();
  await readAuditLog("log", chunks, log);
  return log.finish();
}

const rulesIn = (yaml) =>
  readManifests([{ name: "roles", text: yaml }]).objects.roles.flatMap(({ namespace = "*", rules }) =>
    rules.map((each) => `${namespace}: ${formatRule(each)}`),
  );
const { policy: empty } = await stateOfText("");

const NEEDS = {
  "constrained.log": [
    '*: impersonate:user-info on users (authentication.k8s.io) named "ada"',
    "shop: impersonate-on:user-info:list on pods",
  ],
  "exec-websocket.log": ["shop: get, create on pods/exec"],
};

test.each(readdirSync(inputPath("audit")))("%s gives the role that lee needs", async (file) => {
  const usage = await usageIn(createReadStream(inputPath(`audit/${file}`)));
  expect([usage.problems, rulesIn(usageOf(empty, usage, { user: "lee" }).yaml)]).toEqual([
    [],
    NEEDS[file] ?? ["shop: list on pods"],
  ]);
});

test("the logged groups count, and what leaves no event is kept and told", async () => {
  const objects = [role("r", [rule("get list", "core", "pods nodes/stats")]), binding("r", "r", "Group scrapers")];
  const log = scratchFile("groups.log", {
    verb: "list",
    user: { username: "lee", groups: ["scrapers"] },
    objectRef: { resource: "pods" },
  });
  const { groups, items, kept } = await rolegraphJson(
    `usage --audit-log ${log} --as lee -f ${fileOf("scrapers.json", objects)}`,
  );
  expect({ groups, kept }).toMatchObject({
    groups: ["scrapers"],
    kept: [{ reason: expect.stringContaining("kubelet") }],
  });
  expect(items.filter(({ group }) => group === "")).toMatchObject([
    { name: "nodes/stats", used: [], kept: ["get", "list"], unused: [] },
    { name: "pods", used: ["list"], kept: [], unused: ["get"] },
  ]);
});

describe("for a binding that was created", () => {
  const event = {
    verb: "create",
    user: { username: "lee" },
    objectRef: { apiGroup: RBAC_GROUP, resource: "rolebindings", namespace: "shop", name: "new" },
  };
  const [reader, created] = [role("reader", [rule("get", "core", "pods")]), binding("shop/new", "reader", "bob")];
  const [write, bind, more] = [
    rule("create", RBAC_GROUP, "rolebindings"),
    rule("bind", RBAC_GROUP, "clusterroles"),
    rule("get", "core", "pods secrets"),
  ];
  const BIND = "bind on clusterroles (rbac.authorization.k8s.io)";

  test.each([
    [
      "bind on the one role, if the source has the binding",
      [write, bind, more],
      [created],
      {},
      [`${BIND} named "reader"`],
    ],
    [
      "the same, if the log has the body",
      [write, bind, more],
      [],
      { requestObject: created },
      [`${BIND} named "reader"`],
    ],
    ["the role's permissions, without bind", [write, more], [created], {}, ["get on pods"]],
    ["bind as it is held, for an unknown role", [write, bind, more], [], {}, [BIND]],
    [
      "everything, for an unknown role without bind",
      [write, more],
      [],
      {},
      [formatRule(write), "get on pods, secrets"],
    ],
    ["nothing, for a subject that the source lacks", [], [], {}, []],
  ])("it keeps %s", async (_, held, objects, body, expected) => {
    const { policy } = await stateOfText(
      objectsToYaml([reader, role("own", held), binding("shop/own", "own", "lee"), ...objects]),
    );
    const { kept } = usageOf(
      policy,
      { ...(await usageIn([Buffer.from(JSON.stringify({ ...event, ...body }))])), lacksReads: false },
      {
        user: "lee",
      },
    );
    expect(kept.map(({ namespace, rules }) => [namespace, rules.map(formatRule)])).toEqual([["shop", expected]]);
  });
});
