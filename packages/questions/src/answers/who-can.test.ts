import { buildState } from "@rolegraph/sources";
import { expect, test } from "vitest";
import { binding, role, rule, snapshotOf } from "../../../rbac/src/testing/build.ts";
import { ask } from "../ask.ts";

const stateWith = (...objects) =>
  buildState({
    base: {
      defaults: "1.34",
      snapshot: snapshotOf(
        [role("runner", [rule("create", "core", "pods")]), binding("ci/run", "runner", "Group devs"), ...objects],
        { resources: [], groups: [{ kind: "Group", name: "devs", users: ["ann"] }] },
      ),
    },
  });
const byStep = (state, params) =>
  ask(state, "who-can", { ...params, indirect: true, hideBuiltIn: true }).items.flatMap(
    ({ subject, steps, through = "" }) =>
      steps ? `${subject.name} ${through} ${steps.map(({ gives }) => gives).join()}` : [],
  );

test("an indirect holder has the steps to someone who may make that very request", async () => {
  const state = await stateWith(
    role("scaler", [rule("update", "apps", "deployments/scale", "web")]),
    binding("shop/scale", "scaler", "ci/robot"),
  );
  const request = { verb: "update", resource: "deployments/web", subresource: "scale", namespace: "shop" };
  const found = ["devs  ServiceAccount ci/robot", "ann devs ServiceAccount ci/robot"];
  expect([request, { ...request, anywhere: true }].map((each) => byStep(state, each))).toEqual([found, found]);
  for (const other of [
    { resource: "deployments" },
    { resource: "deployments/api" },
    { namespace: "ci" },
    { namespace: undefined },
    { verb: "patch" },
  ])
    expect([other, byStep(state, { ...request, ...other })]).toEqual([other, []]);
});

test("a RoleBinding at the end gives nothing that is cluster-scoped, and a pod mounts only its own namespace's Secrets", async () => {
  const state = await stateWith(
    role("nodes", [rule("list", "core", "nodes")]),
    binding("shop/nodes", "nodes", "ci/robot"),
  );
  expect(byStep(state, { verb: "list", resource: "nodes", anywhere: true })).toEqual([]);
  expect(
    ["ci", "shop"].map((namespace) => byStep(state, { verb: "get", resource: "secrets", namespace }).length),
  ).toEqual([2, 0]);
});
