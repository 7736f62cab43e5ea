import { expect, test } from "vitest";
import { QUESTIONS } from "../table.ts";
import { toolsOf } from "./tools.ts";

const INPUTS = ["auditLog", "history"];
const contexts = (amount) => Array.from({ length: amount }, (_, index) => `cluster-${index}`);

test.each([1, 9, 500])("with %i contexts the default tools are at most 15, in 40 KB", (amount) => {
  const tools = toolsOf("default", INPUTS, contexts(amount));
  expect(tools.length).toBeLessThanOrEqual(15);
  expect(Buffer.byteLength(JSON.stringify({ tools }))).toBeLessThanOrEqual(40_000);
});

test("no helper of the screens is a default tool", () => {
  const helpers = "complete search proof object profile powerful role-list role-rules diff-groups access-graph";
  expect(toolsOf("default", INPUTS, []).filter(({ name }) => helpers.split(" ").includes(name))).toEqual([]);
});

test("every question can be a tool, with every parameter described", () => {
  const tools = toolsOf("all", INPUTS, contexts(2));
  expect(tools.map(({ name }) => name)).toEqual(Object.keys(QUESTIONS));
  const undescribed = tools.flatMap(({ name, inputSchema: { properties } }) =>
    Object.keys(properties).flatMap((key) => (properties[key].description ? [] : `${name}.${key}`)),
  );
  expect(undescribed).toEqual([]);
});
