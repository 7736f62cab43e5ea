/** A mistake in a policy file is told with its line, and is never a pass. */
import { readFileSync } from "node:fs";
import path from "node:path";
import { withCheckFor } from "@rolegraph/audit";
import { objectsToYaml, readSettings } from "@rolegraph/manifests";
import { ask } from "@rolegraph/questions";
import { verdictOfChecks } from "@rolegraph/reports";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { policyText } from "../support/checks.ts";
import { rolegraph, ROOT } from "../support/command.ts";
import { stateOfText } from "../support/inputs.ts";

const state = await stateOfText(
  objectsToYaml([
    role("r", [rule("get frobnicate", "widgets.example.com", "widgets")]),
    binding("shop/b", "r", "Group interns"),
  ]),
);
const HEAD = "format: rolegraph-policy\nversion: 1\nchecks:\n";
const fileWith = (can, rest = "never: [Group/interns]") => `${HEAD}  - name: one\n    can: {${can}}\n    ${rest}\n`;
const run = (policy) => ask(state, "check", { policy });
const GOOD = "verbs: [get], resources: [secrets]";

test.each([
  ["", 1, "holds no check"],
  ["checks: []", 1, "not a policy file"],
  [HEAD.replace("1", "2"), 2, "newer Rolegraph"],
  [`${HEAD.trim()} []`, 3, "checks is empty"],
  [`${fileWith(GOOD)}---\n${fileWith(GOOD)}`, 8, "second document"],
  [`${fileWith(GOOD)}chekcs: []`, 7, 'no key "chekcs" here. Did you mean checks?'],
  [`${fileWith(GOOD)}checks:\n  - {name: two, can: {${GOOD}}, only: []}`, 7, "repeated"],
  [fileWith(GOOD) + fileWith(GOOD).slice(HEAD.length), 7, "has this name too"],
  [fileWith("verbs: [*], resources: [secrets]"), 5, "put it in quotes"],
  [fileWith(`${GOOD}, namespace: [shop]`), 5, "Did you mean namespaces?"],
  [fileWith(`${GOOD}, apiGroups: [apps]`), 5, "deployments.apps"],
  [fileWith(GOOD, "only: []\n    namespaces: [shop]"), 7, "Indent it under can"],
  [fileWith(GOOD, "only: []\n    only: [User/a]"), 7, "repeated"],
  [fileWith(GOOD, "only: []\n    never: [User/a]"), 7, "Make it two checks"],
  [fileWith(GOOD, "description: x"), 4, "needs one of only, never and must"],
  [fileWith(GOOD, "only:"), 6, "only is empty"],
  [fileWith(GOOD, "never: []"), 6, "never is empty"],
  [fileWith(GOOD, "must: [User/a]\n    indirect: true"), 7, "indirect goes with"],
  [fileWith(GOOD, 'only: []\n    indirect: "yes"'), 7, "true or false"],
  [fileWith("resources: [secrets]"), 5, "verbs is missing"],
  [fileWith("verbs: [], resources: [secrets]"), 5, "verbs is empty"],
  [fileWith("verbs: [lsit], resources: [secrets]"), 5, 'Did you mean "list"?'],
  [fileWith("verbs: [read], resources: [secrets]"), 5, "get, list and watch"],
  [fileWith("verbs: [get], resources: [secerts]"), 5, "Did you mean secrets?"],
  [fileWith("verbs: [get], resources: [deployments.core]"), 5, "Did you mean deployments.apps?"],
  [fileWith("verbs: [get], resources: [pods/logs]"), 5, "Did you mean pods/log?"],
  [fileWith("verbs: [get], resources: [gadgets.widgets.example.com]"), 5, "There is no resource"],
  [fileWith('verbs: [get], resources: ["secret*"]'), 5, "a * stands for a whole"],
  [fileWith('verbs: [get], resources: ["*.aps"]'), 5, "no API group"],
  [fileWith("verbs: [create], resources: [pods/log]"), 5, "pods/log has no verb create"],
  [fileWith("verbs: [get], resources: [nodes], namespaces: [shop]"), 5, "in no namespace"],
  [fileWith("verbs: [get], resources: [/metrics], namespaces: [shop]"), 5, "A URL has no namespace"],
  [fileWith(`${GOOD}, exceptResources: [secrets]`), 5, "can match nothing"],
  [fileWith(`${GOOD}, namespaces: [shpo]`), 5, "Did you mean shop?"],
  [fileWith(`${GOOD}, namespaces: ["^prod-.*"]`), 5, "The wildcards are * and ?"],
  [fileWith(GOOD, "never: [interns]"), 6, "Write User/NAME"],
  [fileWith(GOOD, "never: [ServiceAccount/app]"), 6, "ServiceAccount/NAMESPACE/NAME"],
  [fileWith(GOOD, "never: [Group/intern]"), 6, "Did you mean Group/interns?"],
  [fileWith(GOOD, "never: [User/interns]"), 6, "Did you mean Group/interns?"],
  [fileWith(GOOD, 'must: ["Group/on-*"]'), 6, "can match nothing"],
  [fileWith(GOOD, 'only: ["User/*", "Group/*", "ServiceAccount/*/*"]'), 6, "lets everyone in"],
])("%j has an error at line %i: %s", (text, line, words) => {
  const answer = run(text);
  expect(answer.problems).toEqual([
    expect.objectContaining({
      severity: "error",
      source: { file: "policy.yaml", line },
      message: expect.stringContaining(words),
    }),
  ]);
  expect(verdictOfChecks(answer)).toMatch(/error/);
});

test.each([
  [fileWith(`${GOOD}, namespaces: ["prod-*"]`), "prod-*", 5],
  [fileWith(GOOD, "never: [Group/contractors]"), "Group/contractors", 6],
])("what matches nothing today is a warning, until the file vouches for it", (text, word, line) => {
  expect(run(text).problems).toMatchObject([{ severity: "warning", source: { line } }]);
  expect(run(`${text}known: ["${word}"]`)).toMatchObject({ problems: [], checks: [{ verdict: "holds" }] });
});

test("a custom resource or verb counts if a rule names it or the file vouches for it", () => {
  expect(run(fileWith("verbs: [frobnicate], resources: [widgets.widgets.example.com]"))).toMatchObject({
    problems: [],
    total: 1,
  });
  expect(
    run(`${fileWith("verbs: [get], resources: [keys.vault.example.com]")}known: keys.vault.example.com`),
  ).toMatchObject({ problems: [], checks: [{ verdict: "holds" }] });
});

test("a mistake in one check leaves the others decided", () => {
  expect(
    run(policyText({ can: {} }, { can: { verbs: "get", resources: "*" }, never: "Group/interns" })).checks.map(
      ({ verdict }) => verdict,
    ),
  ).toEqual(["invalid", "violated"]);
});

const CLEAN = fileWith('verbs: [get, list], resources: ["*"], namespaces: [shop]');
test.each([
  ["a byte order mark and CRLF", `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`],
  ["other letter case", CLEAN.replace("get", "GET").replace("Group", "group")],
  ["words in one string", CLEAN.replace("[get, list]", '"get, list"').replace("[Group/interns]", "Group/interns")],
  ["a title, a marker and empty rows", `# Our rules\n---\n\n${CLEAN}\n\n---\n`],
  ["a Markdown fence and non-breaking spaces", `\`\`\`yaml\n${CLEAN.replaceAll(": ", ":\u00A0")}\n\`\`\`\n`],
  ["a version in quotes", CLEAN.replace("version: 1", 'version: "1"')],
  ["JSON", JSON.stringify(readSettings(CLEAN).document.value)],
])("%s gives the same violations", (_, text) => {
  expect(run(text)).toMatchObject({ problems: [], items: run(CLEAN).items, total: 1 });
});

test("the starting file holds, obeys the published schema, and names any subject as text", async () => {
  const odd = ["*", "a\nchecks: []", "b # c", "d\\*"].map((name) => ({ kind: "User", name }));
  const cluster = await stateOfText(objectsToYaml([{ ...binding("b", "cluster-admin"), subjects: odd }]));
  const { text } = ask(cluster, "starting-policy", {});
  expect(ask(cluster, "check", { policy: text })).toMatchObject({
    problems: [],
    total: 0,
    checks: Array(10).fill({ verdict: "holds" }),
  });
  expect(
    ask(await stateOfText(objectsToYaml([binding("b", "cluster-admin", "dave")])), "check", { policy: text }).total,
  ).toBe(10);

  const schema = JSON.parse((await rolegraph("check --schema")).stdout);
  expect(schema).toEqual(JSON.parse(readFileSync(path.join(ROOT, "schemas/policy.schema.json"), "utf8")));
  const isValid = (each) => new Ajv().validate(schema, readSettings(each).document.value);
  expect([text, CLEAN, fileWith(`${GOOD}, namespace: [a]`), fileWith(GOOD, "description: x")].map(isValid)).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test.each(["", HEAD, `${HEAD.trim()} [] # ours`, CLEAN, `${CLEAN.replace(/^ {2}/gm, "")}known: [x]\n`])(
  "a who-can answer is added to %j as a check that holds",
  (text) => {
    const added = withCheckFor(state.policy, text, {
      verb: "get",
      group: "widgets.example.com",
      resource: "widgets",
      namespace: "shop",
    });
    const { checks, problems } = run(added.text);
    expect([problems, checks.length]).toEqual([[], text.includes("name:") ? 2 : 1]);
    expect(checks[0]).toMatchObject({
      verdict: "holds",
      source: { line: added.line },
      sentence: "Only Group/interns may get widgets.widgets.example.com in shop.",
    });
  },
);
