import { replay, UsageLog } from "@rolegraph/audit";
import { formatRequest } from "@rolegraph/rbac";
import { expect, test } from "vitest";
import { binding, policyOf, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { rolegraph, rolegraphJson } from "../support/command.ts";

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
