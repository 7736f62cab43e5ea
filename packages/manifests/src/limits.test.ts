import { expect, test } from "vitest";
import { BINDING, ROLE, ROLE_JSON, RULE, snapshotIn, template, yamlOf } from "./testing/samples.ts";

const nested = (depth, inner = "") => "[".repeat(depth) + inner + "]".repeat(depth);
const tenfold = (levels) =>
  Array.from({ length: levels }, (_, at) => `a${at + 1}: &a${at + 1} [${`*a${at},`.repeat(10)}]\n`).join("");
const bomb = (levels) => `a0: &a0 x\n${tenfold(levels)}`;

test.each([
  ["YAML nested too deeply", `a: ${nested(20_000)}\n`],
  ["JSON nested too deeply", `${nested(20_000)}\n`],
  ["aliases that multiply", bomb(9)],
  ["aliases of a long text", `a0: &a0 ${"x".repeat(100_000)}\n${tenfold(4)}`],
  ["aliases that multiply a little in each of many documents", `${bomb(5)}---\n`.repeat(10)],
])("%s are refused as over a limit, and the rest is read", (_, text) => {
  const { problems, bindings } = snapshotIn(`${text}---\n${BINDING}`);
  expect(problems[0]).toMatchObject({ code: "limit", severity: "error", message: expect.stringContaining("limit") });
  expect(bindings).toHaveLength(1);
});

test("input below the limits is read", () => {
  expect(snapshotIn(`${bomb(5)}b: ${nested(90)}\n`).problems).toEqual([]);
});

test("depth that is built from aliases overflows no stack", () => {
  const chain = Array.from({ length: 120 }, (_, at) => `a${at + 1}: &a${at + 1} ${nested(90, `*a${at}`)}\n`);
  expect(() => snapshotIn(`a0:\n\t- &a0 x\n${chain.join("")}`)).not.toThrow();
});

test("a Template's parameters cannot add text without bound", () => {
  const objects = Array.from({ length: 200 }, () => ({ kind: "ConfigMap", data: "${A}" }));
  const { problems } = snapshotIn(yamlOf(template(objects, [{ name: "A", value: "x".repeat(100_000) }])));
  expect(problems).toMatchObject([{ message: expect.stringContaining("ten million characters") }]);
});

test("every rule of a very long role has its line", () => {
  const rule = `  - ${JSON.stringify(RULE)}\n`;
  expect(snapshotIn(ROLE + rule.repeat(10_000)).roles[0].ruleLines.at(-1)).toBe(10_011);
  const json = JSON.stringify({ ...ROLE_JSON, rules: Array(10_000).fill(RULE) }).replaceAll('{"apiG', '\n{"apiG');
  expect(snapshotIn(json).roles[0].ruleLines.at(-1)).toBe(10_001);
});

test.each([
  ["JSON", (depth) => `${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`],
  ["flow YAML", (depth) => `${"{a: ".repeat(depth)}1${"}".repeat(depth)}`],
  ["block YAML", (depth) => `${Array.from({ length: depth }, (_, level) => `${" ".repeat(level)}a:`).join("\n")} 1`],
])("%s may nest 100 levels, and no more", (_, textOf) => {
  expect([100, 101].map((depth) => snapshotIn(textOf(depth)).problems.map(({ code }) => code))).toEqual([
    [],
    ["limit"],
  ]);
});
