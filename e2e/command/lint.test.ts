import { expect, test } from "vitest";
import { binding } from "../../packages/rbac/src/testing/build.ts";
import { rolegraph } from "../support/command.ts";
import { fileOf } from "../support/objects.ts";

const FILE = "e2e/cases/subresource-star.yaml";

test.each([
  [`-f ${FILE}`, 0],
  [`-f ${FILE} --fail-on warning`, 1],
  [`-f ${FILE} --fail-on warning --ignore literal-wildcard`, 0],
  [`-f ${FILE} --ignore literal-wildcrd`, 2],
  ["-f e2e/cases/label-not-quoted.yaml", 1],
])("lint %s exits with %i", async (args, status) => {
  expect((await rolegraph(`lint ${args}`)).status).toBe(status);
});

test("SARIF names the rule, the file and the line", async () => {
  const [run] = JSON.parse((await rolegraph(`lint -f ${FILE} -o sarif`)).stdout).runs;
  const physicalLocation = { artifactLocation: { uri: FILE }, region: { startLine: 17 } };
  expect(run.results).toMatchObject([
    { ruleId: "literal-wildcard", level: "warning", locations: [{ physicalLocation }] },
  ]);
});

test("a name cannot start a workflow command of its own", async () => {
  const file = fileOf("a,b.json", [binding("b", "view", "*\n::error::forged")]);
  expect((await rolegraph(["lint", "-f", file, "-o", "github"])).stdout).toMatch(
    /^::warning file=.*a%2Cb.json,line=1,.*%0A::error.*\n$/,
  );
});

test("--why-not answers requirement by requirement", async () => {
  expect((await rolegraph("roles support --why-not support-read --demo")).stdout).toMatch(
    /meets .*support-read=true\n.*lacks .*support-write=true/,
  );
});
