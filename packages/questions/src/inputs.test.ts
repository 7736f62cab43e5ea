import { readAuditLog, UsageLog } from "@rolegraph/audit";
import { objectsToYaml, readManifests } from "@rolegraph/manifests";
import { buildState, defaultsBase } from "@rolegraph/sources";
import { expect, test } from "vitest";
import { binding, role, rule } from "../../rbac/src/testing/build.ts";
import { answerSchemaOf, ask, propose, QUESTIONS } from "./index.ts";

const text = objectsToYaml([
  role("reader", [rule("get list", "core", "pods")]),
  binding("shop/readers", "reader", "Group readers"),
  binding("depot/readers", "reader", "Group readers"),
]);
const state = await buildState({ base: defaultsBase(), manifests: readManifests([{ name: "a.yaml", text }]) });
const TIME = "2030-03-26T14:00:00Z";

const event = (username, namespace, code = 200) =>
  JSON.stringify({
    ...{ kind: "Event", apiVersion: "audit.k8s.io/v1", stage: "ResponseComplete", verb: "list" },
    ...{ user: { username, groups: ["readers"] }, objectRef: { resource: "pods", namespace } },
    ...{ responseStatus: { code }, requestReceivedTimestamp: TIME },
  });
async function logOf(...lines) {
  const log = new UsageLog(true);
  await readAuditLog("audit.log", [new TextEncoder().encode(lines.join("\n"))], log);
  return { auditLog: log.finish() };
}
const inputs = await logOf(event("ann", "shop"), event("ann", "shop"), event("bob", "vault", 403));

/** Also checks that the schema names every field. */
function answer(about, name, params, given = inputs) {
  const json = JSON.parse(JSON.stringify(ask(about, name, params, given)));
  expect(answerSchemaOf(QUESTIONS[name]).parse(json)).toEqual(json);
  return json;
}

test.each([
  ["usage", "an audit log"],
  ["replay", "an audit log"],
  ["history", "a recorded history"],
  ["timeline", "a recorded history"],
])("%s says which input it lacks", (name, input) => {
  expect(() => ask(state, name, {})).toThrow(`This question is answered from ${input}, and none is given.`);
});

test("the users of a log need no state, and a subject's usage does", () => {
  expect(answer(undefined, "usage", {}).items).toEqual([
    { user: "ann", requests: 2, denied: 0 },
    { user: "bob", requests: 0, denied: 1 },
  ]);
  expect(() => ask(undefined, "usage", { user: "ann" }, inputs)).toThrow("none are given");
});

test("a subject's usage counts the groups that the log has for it", () => {
  const found = answer(state, "usage", { user: "ann" });
  expect(found).toMatchObject({ requests: 2, loggedGroups: ["readers"], log: { requests: 3, from: TIME }, unread: [] });
  expect(found.items.filter(({ name }) => name === "pods")).toMatchObject([
    { namespace: "depot", used: [], unused: ["get", "list"] },
    { namespace: "shop", used: ["list"], unused: ["get"] },
  ]);
});

test("a replay keeps the namespaces that the patterns pick", () => {
  const change = propose(state, { delete: ["clusterrole/reader"] });
  expect(answer(change, "replay", { namespace: "sh*" }).breaks).toMatchObject([{ user: "ann", count: 2 }]);
  expect(answer(change, "replay", { namespace: "depot" })).toMatchObject({ breaks: [], replayed: 2, partial: false });
});

test("a review has the last use only with a log", () => {
  const lastUses = (given) => answer(state, "access-review", {}, given).items.map(({ lastUse }) => lastUse);
  expect([lastUses(inputs), lastUses({})]).toEqual([
    ["never", TIME],
    [undefined, undefined],
  ]);
});

test.each(["usage", "replay", "access-review"])("a record that cannot be read makes %s partial", async (name) => {
  const torn = await logOf(event("ann", "shop"), '{"kind":"Event","sta');
  const change = propose(state, { delete: ["clusterrole/reader"] });
  expect(answer(change, name, {}, torn)).toMatchObject({ partial: true, log: { skipped: 1 } });
});
