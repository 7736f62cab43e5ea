/** Output is whole and well-formed, or the command says that it is not. */
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { objectsToYaml } from "@rolegraph/manifests";
import { toMarkdown } from "@rolegraph/reports";
import { describe, expect, test } from "vitest";
import { binding } from "../../packages/rbac/src/testing/build.ts";
import { BIN, ENV, rolegraph, ROOT, SCRATCH, scratchFile } from "../support/command.ts";
import { sarifErrors } from "../support/sarif.ts";

const inShell = (script, ...args) =>
  spawnSync("sh", ["-c", script, process.execPath, BIN, ...args], { env: ENV, encoding: "utf8", cwd: SCRATCH });

test.each(["snapshot", "risks -o sarif", "access --as-group platform-admins -o csv", "escalations"])(
  "%s ends with 2 and the cause when its file cannot grow",
  (args) => {
    const { status, stderr } = inShell('ulimit -f 2; "$0" "$@" > cut.out', ...args.split(" "), "--demo");
    expect([status, stderr]).toEqual([
      2,
      expect.stringContaining("Cannot write the output: the file would pass the limit"),
    ]);
  },
);

test.runIf(process.platform === "linux")("a full disk is named", () => {
  expect(inShell('"$0" "$@" > /dev/full', "roles", "--demo")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("the disk is full"),
  });
});

test("a reader that leaves early changes neither the status nor standard error", () => {
  const { stderr } = inShell('("$0" "$@"; echo $? >&2) | true', "lint", "--demo", "--fail-on", "note", "-o", "json");
  expect(stderr).toBe("1\n");
});

test("can-i --batch answers each line before the next is sent", async () => {
  const child = spawn(process.execPath, [BIN, "can-i", "--batch", "-", "--demo"], { env: ENV });
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  for (const [group, allowed] of [
    ["system:masters", true],
    ["nobody", false],
  ]) {
    child.stdin.write(
      `${JSON.stringify({ groups: [group], resourceAttributes: { verb: "get", resource: "pods" } })}\n`,
    );
    expect(JSON.parse((await answers.next()).value)).toEqual({ allowed });
  }
  child.stdin.end();
  expect(await once(child, "exit")).toEqual([0, null]);
});

describe("SARIF", () => {
  const input = objectsToYaml([
    binding("root", "cluster-admin", "{0}", "a .. [c]"),
    binding("dangling", "absent", "ann"),
  ]);
  const file = scratchFile("with space.yaml", input);

  test.each([
    ["lint", "-"],
    ["risks", "-"],
    ["escalations", file],
  ])("of %s on %s is valid, and has what GitHub requires", async (command, source) => {
    const sarif = JSON.parse((await rolegraph([command, "-f", source, "-o", "sarif"], { input })).stdout);
    expect(sarifErrors(sarif)).toEqual([]);
    expect(sarifErrors({ ...sarif, runs: [{}] })).not.toEqual([]);
    const [{ results, tool }] = sarif.runs;
    expect(results.length).toBeGreaterThan(0);
    for (const { ruleId, locations, message } of results) {
      expect(locations[0].physicalLocation).toMatchObject({
        artifactLocation: { uri: expect.stringMatching(source === "-" ? /^kubernetes\// : /with%20space/) },
        region: { startLine: expect.any(Number) },
      });
      expect(message.text.replace(/\{\{|\}\}/g, "")).not.toMatch(/[{}]/);
      expect(tool.driver.rules.find(({ id }) => id === ruleId)).toMatchObject({
        help: { text: expect.any(String) },
        defaultConfiguration: { level: expect.any(String) },
      });
    }
  });
});

test("Markdown tells a pipe from a backslash and a pipe", () => {
  const rows = ["|", "\\|", "a\\\\|b"].map((text) => [text]);
  expect(
    toMarkdown({ header: ["Group"], rows })
      .split("\n")
      .slice(2, 5),
  ).toEqual(["| `\\|` |", "| &#92;`\\|` |", "| `a`&#92;&#92;`\\|b` |"]);
});

test("SARIF tells results on one line apart, names files from the repository's root, and says by a result what was not read", async () => {
  const { stdout } = await rolegraph(["lint", "-f", "rules-that-name-nothing.yaml", "-f", "-", "-o", "sarif"], {
    cwd: `${ROOT}/e2e/cases`,
    input: "kind: Role\nrules: [",
  });
  const [{ results, invocations }] = JSON.parse(stdout).runs;
  expect(new Set(results.map(({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash)).size).toBe(
    results.length,
  );
  expect([invocations[0].executionSuccessful, results[0].ruleId]).toEqual([true, "not-analysed"]);
  expect(results.at(-1).locations[0].physicalLocation.artifactLocation.uri).toBe(
    "e2e/cases/rules-that-name-nothing.yaml",
  );
});
