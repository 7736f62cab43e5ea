import { replay, UsageLog } from "@rolegraph/audit";
import { readManifests } from "@rolegraph/manifests";
import { formatRequest } from "@rolegraph/rbac";
import { expect, test } from "vitest";
import { binding, policyOf, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { rolegraph, rolegraphJson, scratchFile } from "../support/command.ts";
import { fileOf } from "../support/objects.ts";

const event = (username, verb, objectRef, groups?) => ({ verb, user: { username, groups }, objectRef });
const secret = (name) => event("ann", "get", { resource: "secrets", namespace: "shop", name });
const readerOf = (names?) => [
  role("shop/reader", [rule("get", "core", "secrets", names), rule("list", "core", "pods")]),
  binding("shop/reader", "shop/reader", "ann", "Group devs"),
];

function replayed(before, after, events) {
  const log = new UsageLog(true);
  for (const each of events) log.add(each);
  return replay(policyOf(before), policyOf(after), log.finish());
}
const rowsOf = ({ breaks }) =>
  breaks.map(({ user, request: asked, count: times }) => `${user} ${formatRequest(asked)} ${times}`);

test("a rule that is limited to names breaks exactly the requests for other names", () => {
  const events = [...Array.from({ length: 20 }, (_, index) => secret(`s${index % 10}`)), secret("s9")];
  expect(rowsOf(replayed(readerOf(), readerOf("s0 s1 s2 s3 s4 s5 s6 s7"), events))).toEqual([
    'ann get secrets "s9" in namespace shop 3',
    'ann get secrets "s8" in namespace shop 2',
  ]);
  expect(replayed(readerOf(), [], events).breaks).toMatchObject([
    { count: 21, names: ["s0", "s1", "s2", "s3", "s4"], through: [{ binding: { name: "reader" } }] },
  ]);
});

test("the logged groups count, and what was refused, or allowed by something else, is no break", () => {
  const pods = { resource: "pods", namespace: "shop" };
  const events = [
    event("bob", "list", pods, ["devs"]),
    event("bob", "list", pods, ["devs", "new"]),
    event("eve", "list", pods),
    { ...secret("a"), responseStatus: { code: 403 } },
    event("root", "list", pods, ["system:masters"]),
  ];
  const result = replayed(readerOf(), [], events);
  expect([rowsOf(result), result.replayed, result.unexplained]).toEqual([["bob list pods in namespace shop 2"], 3, 1]);
});

test("a request for a Namespace is in that namespace, and impersonating takes its own permission", () => {
  const before = [
    role("r", [rule("get", "core", "namespaces"), rule("impersonate", "core", "users")]),
    binding("shop/r", "r", "ann"),
    binding("r", "r", "proxy"),
  ];
  const asked = event("proxy", "get", { resource: "namespaces", namespace: "shop", name: "shop" });
  expect(rowsOf(replayed(before, [], [{ ...asked, impersonatedUser: { username: "ann" } }]))).toEqual([
    'ann get namespaces "shop" in namespace shop 1',
    'proxy impersonate users "ann" cluster-wide 1',
  ]);
});

test("beyond the limit of names, the total stays exact or the answer says that it may not be", () => {
  const events = Array.from({ length: 6000 }, (_, index) => secret(`s${index}`));
  const totalWith = (names) => {
    const { breaks, doubts } = replayed(readerOf(), readerOf(names), events);
    return [breaks.reduce((sum, each) => sum + each.count, 0), doubts.length];
  };
  expect([totalWith("s1"), totalWith("s5999")]).toEqual([
    [5999, 0],
    [6000, 1],
  ]);
});

test("the command lists the breaks beside the items, and fails on one if asked", async () => {
  const args = "diff --demo --delete rolebinding/payments/settings-reader --audit-log e2e/cases/changes/audit.log";
  expect((await rolegraphJson(args)).breaks).toMatchObject([
    { user: "system:serviceaccount:payments:ledger", request: { verb: "list", resource: "configmaps" }, count: 1 },
  ]);
  expect(await rolegraph(`${args} --fail-on break`)).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^1 logged request of 1 user would be refused/),
  });
});

const [READER] = readerOf();
const UNDEFINED = binding("shop/b", "elsewhere", "ann");

test.each([
  ["narrows a role that may be bound elsewhere", [READER], [readerOf("other")[0]], 1],
  ["deletes the user's binding to a role that is defined elsewhere", [UNDEFINED], [], 1],
  ["defines that role", [UNDEFINED], [UNDEFINED, role("elsewhere")], 1],
  ["deletes a role that never allowed it", [role("shop/r", [rule("list", "core", "pods")])], [], 0],
  ["deletes another user's binding", [binding("shop/b", "elsewhere", "bob")], [], 0],
])("a request that was not judged, when the change %s", (_, before, after, gaps) => {
  const { unexplained, unread } = replayed(before, after, [secret("a")]);
  expect([unexplained, unread.length]).toEqual([1, gaps]);
});

const logOf = (name, events, rest = "") =>
  scratchFile(
    name,
    events
      .map((each) => `${JSON.stringify({ kind: "Event", stage: "ResponseComplete", requestURI: "/", ...each })}\n`)
      .join("") + rest,
  );

test.each(["table", "markdown", "json"])("a replay that may have missed a break is unknown as %s", async (format) => {
  const args = `diff -f ${fileOf("unbound.json", [READER])} --delete role/shop/reader --approved --fail-on break -o ${format}`;
  const { status, stdout } = await rolegraph(`${args} --audit-log ${logOf("unjudged.log", [secret("a")])}`);
  expect([status, stdout.includes("could not be judged"), stdout.includes("✅")]).toEqual([2, true, false]);
});

test.each(["usage", "usage --demo --as ann", "review --demo"])("%s is unknown on a damaged record", async (args) => {
  const { status, stdout } = await rolegraph(
    `${args} -o json --audit-log ${logOf("cut.log", [secret("a")], '{"kind":"Event","user":{"username":"ann')}`,
  );
  expect([status, JSON.parse(stdout).unread.map(({ type }) => type)]).toEqual([
    2,
    expect.arrayContaining(["audit-log"]),
  ]);
});

test("a group's roles hold nothing that a member did through another group", async () => {
  const objects = [
    role("shop/dev", [rule("get", "core", "secrets", "own")]),
    role("shop/ops", [rule("*", "core", "secrets")]),
    ...["dev", "ops"].map((name) => binding(`shop/${name}`, `shop/${name}`, `Group ${name}`)),
  ];
  const events = [
    ["get", "own"],
    ["get", "root-key"],
    ["delete", "own"],
  ].map(([verb, name]) => event("ann", verb, secret(name).objectRef, ["dev", "ops"]));
  const { yaml } = await rolegraphJson(
    `usage -f ${fileOf("groups.json", objects)} --as-group dev --audit-log ${logOf("groups.log", events)}`,
  );
  expect(readManifests([{ name: "a", text: yaml }]).objects.roles.map(({ rules }) => rules)).toEqual([
    objects[0].rules,
  ]);
});
