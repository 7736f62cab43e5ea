import { expect, test } from "vitest";
import { binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { rolegraph, rolegraphJson } from "../support/command.ts";
import { fileOf } from "../support/objects.ts";

const BEFORE = "-f e2e/cases/changes/before.yaml";
const SERVING = "e2e/cases/changes/serving-for-edit.yaml";

test("diff lists subjects and roles, the same for a change as for two whole states", async () => {
  const { items, roles } = await rolegraphJson(`diff ${BEFORE} --change ${SERVING}`);
  expect(items.map(({ subject, namespace, gained, lost }) => [subject.name, namespace, gained.length, lost])).toEqual([
    ["deployer", "shop", 1, []],
    ["lead", "shop", 1, []],
  ]);
  expect(roles.map(({ name }) => name)).toEqual(["admin", "edit", "serving-only"]);
  expect((await rolegraphJson(`diff ${BEFORE} --to e2e/cases/changes/before.yaml --to ${SERVING}`)).items).toEqual(
    items,
  );
});

test("--change and --delete work on other commands", async () => {
  const ask = async (extra) =>
    (await rolegraph(`can-i get routes.serving.knative.dev --as lead -n shop ${BEFORE}${extra}`)).status;
  expect([
    await ask(""),
    await ask(` --change ${SERVING}`),
    await ask(` --change ${SERVING} --delete rolebinding/shop/lead`),
  ]).toEqual([1, 0, 1]);
});

test("can-apply lists what is missing, and its grant makes the change pass", async () => {
  const change = `can-apply --as lead ${BEFORE} --change e2e/cases/changes/operator-role.yaml`;
  const { items, grant } = await rolegraphJson(change);
  expect(items.map(({ allowed, missing }) => [allowed, missing])).toEqual([
    [true, []],
    [false, [rule("create", "route.openshift.io", "routes/custom-host")]],
  ]);
  expect([(await rolegraph(change)).status, (await rolegraph(`${change} -f -`, { input: grant })).status]).toEqual([
    1, 0,
  ]);
});

test("can-apply says which missing permissions name nothing", async () => {
  const file = fileOf("typo.json", [role("shop/r", [rule("get", "core", "deployments")])]);
  expect((await rolegraphJson(`can-apply --as lead ${BEFORE} --change ${file}`)).items[0].namesNothing).toEqual([
    "deployments",
  ]);
});

test("names stay text in a pull-request comment", async () => {
  const file = fileOf("hostile.json", [
    role("r", [rule("get", "@team<img>", "```\n#")]),
    binding("b", "r", "a`|[x](y)\n# b"),
  ]);
  const { stdout } = await rolegraph(`diff ${BEFORE} --change ${file} -o markdown`);
  expect(stdout).toContain(", `` User a`|[x](y) # b `` cluster-wide gains:");
  expect(stdout).toContain("pass. User `` a`|[x](y) # b `` gets `r`");
  expect(stdout).toContain("+ get on ``` # (");
});

test("compare puts two roles side by side", async () => {
  const { items } = await rolegraphJson("compare clusterrole/observer clusterrole/on-call --demo");
  expect(items.map(({ only }) => only.flatMap(({ resources }) => resources))).toEqual([
    [],
    expect.arrayContaining(["pods/eviction"]),
  ]);
});

test("a no from can-i names what nearly allows it", async () => {
  expect((await rolegraph("can-i get queues --as-group on-call --demo")).stdout).toMatch(
    /^no.*\n.*pause-queues would allow the request, but does not feed on-call/,
  );
});
