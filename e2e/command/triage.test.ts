import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { inTurn, rolegraph, rolegraphJson, SCRATCH, scratchFile } from "../support/command.ts";
import { fileOf } from "../support/objects.ts";

const reader = (namespace, ...subjects) => binding(`${namespace}/read`, "reader", ...subjects);
const READER = role("reader", [rule("get", "core", "secrets")]);
const SOURCE = fileOf("triage.json", [
  READER,
  ...[
    reader("prod-a", "ann"),
    reader("prod-b", "bob"),
    reader("dev", "eve"),
    binding("wide", "reader", "zed", "prod-a/app"),
  ],
  ...[
    binding("root", "cluster-admin", "dev/root"),
    binding("dev/edit", "edit", "dan"),
    binding("dev/lost", "absent", "eve"),
    binding("prod-a/lost", "absent", "ann"),
  ],
]);
const subjectsOf = async (args) =>
  [
    ...new Set(
      (await rolegraphJson(`${args} -f ${SOURCE}`)).items.flatMap((item) =>
        (item.subjects ?? [item]).map(({ subject }) => subject.name),
      ),
    ),
  ].sort();

test("-n picks what lies in the namespaces or is held by their accounts, and counts what is inherited", async () => {
  expect(await subjectsOf("risks -n prod-*")).toEqual(["ann", "app", "bob"]);
  expect((await rolegraphJson(`risks -n prod-b -n dev -f ${SOURCE}`)).inherited).toBe(2);
  expect([await subjectsOf("escalations -n d?v"), await subjectsOf("escalations -n prod-*")]).toEqual([
    ["dan", "root"],
    [],
  ]);
  expect(
    (await rolegraphJson(`lint -n prod-* -f ${SOURCE}`)).items
      .map(({ object }) => object.namespace ?? object.name)
      .sort(),
  ).toEqual(["prod-a", "wide"]);
  expect((await rolegraph(`risks -n staging-* -f ${SOURCE}`)).stderr).toContain(
    "No namespace that was read matches staging-*",
  );
  expect(await rolegraph(`risks -n Prod/a -f ${SOURCE}`)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("no pattern for namespaces"),
  });
});

test("a gate on some namespaces passes a change elsewhere, and fails one that is cluster-wide", async () => {
  const status = async (object) =>
    (await rolegraph(`diff -n prod-* --fail-on gain,risk -f ${SOURCE} --change ${fileOf("scoped.json", [object])}`))
      .status;
  expect(
    await inTurn(
      [reader("dev", "eve", "new"), reader("prod-b", "bob", "new"), binding("wider", "reader", "new")],
      status,
    ),
  ).toEqual([0, 1, 1]);
});

test("an acceptance has a reason, an owner and an expiry; it ends, and is pruned once it is not needed", async () => {
  const [file, source] = [
    `${SCRATCH}/triage-accepted.json`,
    fileOf("two.json", [READER, reader("a", "ann"), reader("b", "bob")]),
  ];
  const risks = (flags, from = source) =>
    rolegraph(["risks", "-f", from, "--baseline", file, "--fail-on", "note", ...flags]);
  await risks(["--accept", "read-secrets User//*", "--reason", "On call", "--owner", "sre", "--expires", "31.12.2999"]);
  const written = readFileSync(file, "utf8");
  expect(JSON.parse(written)).toMatchObject({
    version: 4,
    risks: [{ id: "read-secrets User//ann a", reason: "On call", owner: "sre", expires: "2999-12-31" }, {}],
  });
  expect((await risks([])).status).toBe(0);

  scratchFile("triage-accepted.json", written.replace("2999-12-31", "2020-01-31"));
  expect(await risks([])).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/has expired\.\n +read-secrets User\/\/ann a +On call, owner sre, until 2020-01-31/),
  });
  // Writing the file again renews nothing by itself.
  await rolegraph(`risks -f ${source} --write-baseline ${file}`);
  expect(JSON.parse((await risks(["-o", "json"])).stdout)).toMatchObject({ expired: 1, accepted: 1, stale: [] });

  const fewer = fileOf("one.json", [READER, reader("b", "bob")]);
  expect(await risks([], fewer)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/no longer occurs.*\n +read-secrets User\/\/ann a/),
  });
  await risks(["--prune"], fewer);
  expect(JSON.parse(readFileSync(file, "utf8")).risks).toMatchObject([
    { id: "read-secrets User//bob b", owner: "sre" },
  ]);
});

test("no entry is called stale while part of the input is unread", async () => {
  const baseline = scratchFile("old.json", {
    format: "rolegraph-baseline",
    version: 1,
    risks: ["read-secrets User//gone a"],
  });
  const args = `risks -f ${SOURCE} -f ${scratchFile("broken.yaml", "kind: Role\n  rules: [")} --baseline ${baseline}`;
  expect(await rolegraphJson(args)).not.toHaveProperty("stale");
  expect((await rolegraph(`${args} --prune`)).status).toBe(2);
});

test("many risks are printed by add-on and subject", async () => {
  const { stdout } = await rolegraph("risks --demo");
  expect(stdout).toMatch(/Add-on certificates-operator/);
  expect(stdout.split("\n").length).toBeLessThan(
    (await rolegraph("risks --demo -o wide")).stdout.split("\n").length / 2,
  );
  expect((await rolegraph("escalations --demo")).stdout).toMatch(
    /Choke points\nRemoving ClusterRoleBinding cluster-reconciler leaves 9 subjects/,
  );
});
