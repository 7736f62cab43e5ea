import { readdirSync } from "node:fs";
import { ask } from "@rolegraph/questions";
import { buildState, changeOf, compareWithChange } from "@rolegraph/sources";
import { expect, test } from "vitest";
import { role, rule } from "../../packages/rbac/src/testing/build.ts";
import { rolegraph, SCRATCH } from "../support/command.ts";
import { stateOfText } from "../support/inputs.ts";
import { fileOf } from "../support/objects.ts";

const { snapshot } = (await stateOfText("")).policy;

/** On a cluster whose default role or binding of this name was edited by hand. */
async function driftAfter(list, name, edit) {
  const edited = { ...snapshot, [list]: snapshot[list].flatMap((each) => (each.name === name ? edit(each) : each)) };
  const state = await buildState({ base: { snapshot: edited } });
  const { items, verdict } = ask(compareWithChange(state, changeOf(undefined, { method: "apply" }, [])), "drift", {});
  return [verdict, ...items.map((item) => `${item.state} ${item.name}`)];
}

const TO_VIEW = { "rbac.authorization.k8s.io/aggregate-to-view": "true" };

test.each(
  [
    ["nothing", "roles", "view", (each) => each, "pass"],
    [
      "a selector",
      "roles",
      "view",
      (each) => ({ ...each, selectors: [...each.selectors, { matchLabels: { a: "b" } }] }),
      "fail",
      "changed",
    ],
    [
      "a label",
      "roles",
      "system:aggregate-to-edit",
      (each) => ({ ...each, labels: { ...each.labels, ...TO_VIEW } }),
      "fail",
      "changed",
    ],
    ["a removed rule", "roles", "system:node", (each) => ({ ...each, rules: each.rules.slice(1) }), "fail", "changed"],
    ["a removed subject", "bindings", "system:discovery", (each) => ({ ...each, subjects: [] }), "fail", "changed"],
    ["a deleted binding", "bindings", "system:discovery", () => [], "fail", "missing"],
    ["a deleted role", "roles", "system:heapster", () => [], "fail", "missing"],
    [
      "an added rule",
      "roles",
      "system:node",
      (each) => ({ ...each, rules: [...each.rules, rule("get", "x", "y")] }),
      "pass",
      "unmanaged",
    ],
  ].map((row) => [...row, undefined].slice(0, 6)),
)("drift of Kubernetes' own objects: %s", async (_, list, name, edit, verdict, state) => {
  expect(await driftAfter(list, name, edit)).toEqual([verdict, ...(state ? [`${state} ${name}`] : [])]);
});

test.each([
  ["", 0, "pass"],
  [" --fail-on unmanaged", 1, "fail"],
])("with an unmanaged role, drift%s exits as its verdict says", async (flag, status, verdict) => {
  const [declared, extra] = ["declared", "extra"].map((name) => role(name, [rule("get", "core", "pods")]));
  await rolegraph(`snapshot -f ${fileOf("live.json", [declared, extra])} --into ${SCRATCH}/drift`);
  const [base] = readdirSync(`${SCRATCH}/drift`);
  const result = await rolegraph(
    `drift -f ${fileOf("declared.json", [declared])} --base ${SCRATCH}/drift/${base} -o json${flag}`,
  );
  expect([result.status, JSON.parse(result.stdout).verdict]).toEqual([status, verdict]);
});
