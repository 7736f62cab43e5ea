/** A typo must not get an answer that looks like an all-clear. */
import { expect, test } from "vitest";
import { rolegraph } from "../support/command.ts";

test.each([
  ["escalations --as storefront-developers", 0, "Did you mean --as-group storefront-developers?"],
  ["risks --as delivery/deployer", 0, "Did you mean --as system:serviceaccount:delivery:deployer?"],
  ["access --as-group nobody", 0, "No binding that was read names Group nobody."],
  ["who-can exec pods", 0, "Running a command takes create on pods/exec."],
  ["compare view checkout-leads", 0, "Group checkout-leads is also bound in"],
  ["diff --delete role/reindexer", 2, "Did you mean role/search/reindexer?"],
  ["lint rbac.yaml", 2, "Manifests follow -f"],
  ["link --view riks", 2, 'There is no screen "riks".'],
])("%s", async (args, status, words) => {
  expect(await rolegraph(`${args} --demo`)).toMatchObject({ status, stderr: expect.stringContaining(words) });
});

test("a user who is bound only through a group gets no note", async () => {
  expect(await rolegraph("can-i get pods --demo --as ann --as-group platform-admins")).toMatchObject({
    status: 0,
    stderr: "",
  });
});

test.each([
  ["drift -f e2e/cases", "--base FILE"],
  ["explain e2e/cases/changes/denial.log", "--defaults"],
])("without a cluster, %s gets advice that fits it", async (args, words) => {
  expect(await rolegraph(args)).toMatchObject({ status: 2, stderr: expect.stringContaining(words) });
});

test("losing cluster-admin is told as what it is", async () => {
  expect((await rolegraph("diff --demo --delete clusterrolebinding/migration")).stdout).toContain(
    "loses every permission.",
  );
});

test("manifests that are meant for another namespace get the flag that puts them there", async () => {
  const input = `{apiVersion: v1, kind: ServiceAccount, metadata: {name: app}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: app}, roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: ServiceAccount, name: app, namespace: shop}]}`;
  expect((await rolegraph("roles view -f -", { input })).stderr).toContain("add --default-namespace shop.");
  expect((await rolegraph("roles view -f - --default-namespace shop", { input })).stderr).toBe("");
});
