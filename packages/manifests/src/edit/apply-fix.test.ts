import { expect, test } from "vitest";
import { applyFix } from "./apply-fix.ts";

const HEAD = "kind: ClusterRole\nmetadata: {name: r}\n";
const fixed = (text, edit, line = 1) =>
  applyFix(text, { title: "", object: { kind: "ClusterRole", name: "r" }, source: { file: "f", line }, edits: [edit] });
const verb = ["rules", 0, "verbs", 1];
const into = { kind: "ClusterRole", metadata: { name: "s" } };

test.each([
  ["plain", "rules:\n- verbs: [get, LIST] # why\n", "rules:\n- verbs: [get, list] # why\n"],
  [
    "single-quoted",
    "rules:\n- verbs:\n  - 'get'\n  # why\n  - 'LIST'\n",
    "rules:\n- verbs:\n  - 'get'\n  # why\n  - 'list'\n",
  ],
])("a %s value is replaced in its own style, and comments stay", (_, before, after) => {
  expect(fixed(HEAD + before, { op: "replace", path: verb, value: "list" })).toBe(HEAD + after);
});

test("line ends, indentation and what surrounds the YAML stay", () => {
  const text = (word) =>
    `Notes\r\n\`\`\`\r\n   kind: ClusterRole\r\n   metadata: {name: r}\r\n   rules: [{verbs: [get, ${word}]}]\r\n\`\`\`\r\n`;
  expect(fixed(text("LIST"), { op: "replace", path: verb, value: "list" }, 3)).toBe(text("list"));
});

test("an item of a block list is split into several", () => {
  const values = [{ a: { b: "1" } }, { a: { c: "2" } }];
  expect(
    fixed(`${HEAD}list:\n  - a:\n      b: "1"\n      c: "2"\nlast: 1\n`, { op: "splice", path: ["list", 0], values }),
  ).toBe(`${HEAD}list:\n  - a:\n      b: "1"\n  - a:\n      c: "2"\nlast: 1\n`);
});

test("extracted rules take their comments along", () => {
  const rules = "rules:\n# reads\n- verbs: [get] # only\n";
  expect(fixed(`${HEAD}${rules}last: 1\n`, { op: "extract", path: ["rules"], into })).toBe(
    `${HEAD}last: 1\n---\nkind: ClusterRole\nmetadata:\n  name: s\n${rules}`,
  );
});

test("a JSON list stays JSON", () => {
  const text = JSON.stringify({ items: [{ kind: "ClusterRole", metadata: { name: "r" }, rules: [1] }] }, undefined, 2);
  expect(JSON.parse(fixed(text, { op: "extract", path: ["rules"], into }, 3)).items).toEqual([
    { kind: "ClusterRole", metadata: { name: "r" } },
    { ...into, rules: [1] },
  ]);
});

test("an edit that an alias would spread is refused", () => {
  expect(
    fixed(`${HEAD}rules:\n- verbs: &v [get, LIST]\n- verbs: *v\n`, { op: "replace", path: verb, value: "list" }),
  ).toBeUndefined();
});

test.each([
  [
    { op: "splice", path: ["list", 0], values: [{ a: { b: "1" } }, { a: { c: "#2" } }] },
    '  # reads\n  # both\n  - a:\n      b: "1"\n  - a:\n      c: "#2"\n  - d\n',
  ],
  [{ op: "remove", path: ["list", 0] }, "  # reads\n  # both\n  - d\n"],
])("comments inside what $op rewrites stay", (edit, after) => {
  expect(fixed(`${HEAD}list:\n  - a:\n      b: "1" # reads\n      # both\n      c: "#2"\n  - d\n`, edit)).toBe(
    `${HEAD}list:\n${after}`,
  );
});
