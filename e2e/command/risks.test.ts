import { expect, test } from "vitest";
import { binding } from "../../packages/rbac/src/testing/build.ts";
import { inTurn, rolegraph, rolegraphJson, SCRATCH, scratchFile } from "../support/command.ts";
import { fileOf } from "../support/objects.ts";

const admins = (...names) => fileOf(`admins-${names.length}.json`, [binding("b", "cluster-admin", ...names)]);

test.each(["risks", "escalations"])(
  "%s fails only on what a baseline does not accept, even inside a fold",
  async (command) => {
    const [old, grown, baseline] = [
      admins("a", "b", "c", "d"),
      admins("a", "b", "c", "d", "e"),
      `${SCRATCH}/accepted.json`,
    ];
    const status = async (args) => (await rolegraph(`${command} ${args}`)).status;
    expect([
      await status(`-f ${old}`),
      await status(`-f ${old} --fail-on error`),
      await status(`-f ${old} --write-baseline ${baseline}`),
    ]).toEqual([0, 1, 0]);
    expect(await inTurn([old, grown], (file) => status(`-f ${file} --baseline ${baseline} --fail-on error`))).toEqual([
      0, 1,
    ]);
  },
);

test("a baseline of version 1 is read, and another file is never overwritten", async () => {
  const frozen =
    '{"format":"rolegraph-baseline","version":1,"risks":["cluster-admin User//a cluster-wide"],"escalations":["cluster-admin User//a"]}';
  const args = `-f ${admins("a")} --baseline ${scratchFile("v1.json", frozen)}`;
  expect(await inTurn(["risks", "escalations"], (command) => rolegraphJson(`${command} ${args}`))).toMatchObject([
    { items: [], accepted: 1 },
    { items: [], accepted: 1 },
  ]);
  expect((await rolegraph(`risks -f ${admins("a")} --write-baseline ${admins("a")}`)).stderr).toContain(
    "is not a Rolegraph baseline",
  );
});

test("SARIF points at the binding", async () => {
  const [run] = JSON.parse((await rolegraph("risks -f e2e/cases/escalation-through-pod.yaml -o sarif")).stdout).runs;
  expect(run.results[0]).toMatchObject({
    ruleId: "cluster-admin",
    level: "error",
    locations: [{ physicalLocation: { region: { startLine: 8 } } }],
  });
});

test("diff lists the risks and paths that a change closes", async () => {
  const { opened, closed } = await rolegraphJson(
    "diff -f e2e/cases/escalation-through-pod.yaml --delete clusterrolebinding/root",
  );
  expect([opened.risks.items, opened.paths.items]).toEqual([[], []]);
  expect(closed.risks.items).toMatchObject([{ rule: "cluster-admin" }]);
  expect(closed.paths.items.map(({ subject, target }) => `${subject.name} ${target}`)).toEqual([
    "tester cluster-admin",
    "root cluster-admin",
  ]);
});

test("a target that only administrators reach gives no all-clear", async () => {
  expect((await rolegraph(`escalations --target node -f ${admins("a", "b")}`)).stdout).toContain(
    "No direct paths.\nWhoever is or can become cluster-admin gets there too: 2 subjects.",
  );
});

test("one subject's risks cite the resource that gives each, and tell where they lead", async () => {
  const { stdout } = await rolegraph("risks --demo --as-group storefront-developers");
  expect(stdout).toMatch(/\[read-secrets.*\n.* on secrets, /);
  expect(stdout).toMatch(/Where this leads.*\nerror Can become cluster-admin in 1 step/);
});

test("a group is accepted by the spelling that policies use", async () => {
  const args = `risks -f ${fileOf("team.json", [binding("b", "cluster-admin", "Group sre")])} --baseline ${SCRATCH}/team-accepted.json`;
  expect((await rolegraph([...args.split(" "), "--accept", "* Group/sre *", "--reason", "On call"])).status).toBe(0);
  expect((await rolegraph(args)).stdout).toContain("No new risks.");
});
