import { expect, test } from "vitest";
import { binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { rolegraph, rolegraphJson, scratchFile } from "../support/command.ts";
import { fileOf } from "../support/objects.ts";

test("roles draws the tree of feeders", async () => {
  const { stdout } = await rolegraph("roles on-call --demo");
  expect(stdout).toMatch(/├─ observer .*\n(?:.*\n)*?.*─ observe-logs/);
  expect(stdout).toContain("not pause-queues");
});

test("a grant names the binding, the chain and the line of the feeder's rule", async () => {
  const { items } = await rolegraphJson("who-can get queues -n checkout --demo");
  expect(items.find(({ subject }) => subject.name === "checkout-leads").grants).toMatchObject([
    {
      binding: { name: "leads" },
      chains: [["edit", "view", "queues-view"]],
      origin: { source: { file: "operators.yaml" } },
    },
  ]);
});

test("access gives a row with its verbs and grants, and --as-group needs no --as", async () => {
  const { items } = await rolegraphJson("access --as-group on-call -A --demo");
  expect(items.find(({ resource }) => resource === "pods/log")).toMatchObject({
    verbs: [{ verb: "get", state: "allowed" }],
    grants: [{ origin: { name: "observe-logs" } }],
  });
});

test("a broken document is reported with its place, and the rest is analysed", async () => {
  const good = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: good}\n";
  const { stdout, stderr } = await rolegraph([
    "roles",
    "-f",
    scratchFile("half.yaml", `kind: Role\nrules: [\n}\n---\n${good}`),
  ]);
  expect(stdout).toContain("good");
  expect(stderr).toMatch(/half\.yaml:3: error.*\n.*partial/);
});

test.each([
  ["roles", "No cluster is configured"],
  ["roles -f absent.yaml", "Cannot read absent.yaml"],
  ["roles admn --demo", "Did you mean ClusterRole admin?"],
  ["can-i get pods --demo", "Pass --as"],
  ["who-cn", "unknown command"],
])("%s cannot answer, and says why without a stack trace", async (args, cause) => {
  const { status, stderr } = await rolegraph(args);
  expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test("names cannot send control characters to the terminal", async () => {
  const file = fileOf("escape.json", [role("r", [rule("get", "core", "pods")]), binding("b", "r", "a\u001B[2Jb\nc")]);
  expect((await rolegraph(["who-can", "get", "pods", "-f", file])).stdout).toContain("a\\u001b[2Jb\\u000ac");
});
