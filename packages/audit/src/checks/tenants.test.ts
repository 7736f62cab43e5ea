import { expect, test } from "vitest";
import { allowed, bound, guarded, policyOfManifests } from "../testing/operators.ts";
import { describeViolation } from "./describe.ts";
import { runChecks } from "./run.ts";
import { startingPolicy } from "./writing.ts";

const NAMES = ["red", "green", "blue", "dark-blue"];
const TENANTS = NAMES.flatMap((name) => [
  guarded(name),
  bound(`${name}-lead`, "admin", name),
  bound(`${name}/ci-${name.length}`, "edit", name),
]);
const OWN = '["ServiceAccount/{namespace}/*", "User/{namespace}-lead"]';

function violationsIn(objects, text) {
  const { checks, problems } = runChecks(policyOfManifests([...TENANTS, ...objects]), [{ name: "p.yaml", text }]);
  expect(problems.filter(({ severity }) => severity === "error")).toEqual([]);
  return checks.flatMap(({ evaluation }) =>
    evaluation.violations.map((each) => `${each.subject.name} ${describeViolation(evaluation, each).message}`),
  );
}

const against = (rest, objects = [], resource = "secrets") =>
  violationsIn(
    objects,
    `format: rolegraph-policy\nversion: 1\nchecks:\n- {name: c, can: {verbs: [get], resources: [${resource}]}, ${rest}}\n`,
  );

test("one check allows each tenant in its own namespace, and nowhere else", () => {
  expect(against(`only: ${OWN}`)).toEqual([]);
  expect(against(`only: ${OWN}`, [bound("blue-lead", "edit", "dark-blue"), bound("red/ci-3", "edit")])).toEqual([
    "ci-3 may get secrets cluster-wide",
    "blue-lead may get secrets in namespace dark-blue",
  ]);
});

test("with indirect, a way into another tenant's namespace is a violation, and one into its own is none", () => {
  expect(against(`only: ${OWN}, indirect: true`)).toEqual([]);
  expect(against(`only: ${OWN}, indirect: true`, [allowed("red/ci-3", "patch", "secrets", "green")]).sort()).toEqual([
    "ci-3 can write a Secret, and read the answer in green, and so get secrets in namespace green",
    "red-lead can impersonate a service account in red (ServiceAccount red/ci-3), then write a Secret, and read the answer in green, and so get secrets in namespace green",
  ]);
  expect(against(`only: ${OWN}, indirect: true`, [allowed("red-lead", "create", "pods")])).toEqual([
    expect.stringMatching(/^red-lead can run a pod, and so get secrets in namespace (?!red)/),
  ]);
});

test("onlyIn holds for indirect ways too", () => {
  const rest = `only: ["ServiceAccount/{namespace}/*", "User/{namespace}-lead", User/ann], onlyIn: {User/ann: [red]}, indirect: true`;
  expect(against(rest, [bound("ann", "edit", "red")])).toEqual([]);
  expect(against(rest, [allowed("ann", "create", "pods", "green")])).toHaveLength(1);
});

test("under must and never, a subject answers for its own namespace alone", () => {
  expect(
    against('must: ["User/{namespace}-lead"]').filter((each) => NAMES.some((name) => each.startsWith(name))),
  ).toEqual([]);
  expect(against('must: ["User/{namespace}-lead"]', [guarded("new")])).toContain(
    "new-lead may not get secrets in namespace new",
  );
  expect(
    against('never: ["User/{namespace}-guest"]', [
      bound("red-guest", "edit", "green"),
      bound("green-guest", "edit", "green"),
    ]),
  ).toEqual(["green-guest may get secrets in namespace green"]);
});

test("a starting policy has a line for all tenants, which holds today and keeps each out of the others", () => {
  const guest = bound("ann", "edit", "red");
  const text = startingPolicy(policyOfManifests([...TENANTS, guest]));
  expect(text).toMatch(
    /only:\n +- ServiceAccount\/\{namespace\}\/\* .*\n +- User\/\{namespace\}-lead .*\n +- User\/ann .*\n +onlyIn:\n +User\/ann: \[red\]/,
  );
  expect(violationsIn([guest], text)).toEqual([]);
  expect(violationsIn([guest, allowed("red-lead", "get", "secrets", "green")], text)).toEqual([
    "red-lead may get secrets in namespace green",
  ]);
});

test("a misspelt placeholder is an error", () => {
  const text = `format: rolegraph-policy\nversion: 1\nchecks:\n- {name: c, can: {verbs: [get], resources: [secrets]}, never: ["User/{namepsace}-lead"]}\n`;
  expect(runChecks(policyOfManifests(TENANTS), [{ name: "p.yaml", text }]).problems).toMatchObject([
    { severity: "error", message: expect.stringContaining("Did you mean {namespace}?") },
  ]);
});
