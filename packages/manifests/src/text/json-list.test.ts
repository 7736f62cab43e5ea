import { expect, test } from "vitest";
import { BINDING_JSON, contentOf, read, ROLE_JSON } from "../testing/samples.ts";
import { piecesOfList } from "./json-list.ts";

const ownerReferences = ["a", "b"].map((name) => ({ apiVersion: "v1", kind: "Pod", name, uid: "1" }));
const padding = { annotations: { note: ',{"apiVersion"]'.repeat(400) } };
const items = Array.from({ length: 400 }, (_, index) => ({
  ...(index % 2 ? ROLE_JSON : BINDING_JSON),
  metadata: {
    name: index === 300 ? "a/b" : `object-${index}`,
    ...padding,
    ...(index % 3 === 0 && { ownerReferences }),
  },
}));
const listOf = (some, indent?) =>
  JSON.stringify({ apiVersion: "v1", items: some, kind: "List", metadata: {} }, null, indent);
/** The same lines, in a form that is not cut. */
const uncut = (text) => text.replace("{", '{"a-b": 1,');

test.each([undefined, 4])(
  "a long List gives the same objects, places and problems in pieces as whole (indent %s)",
  (indent) => {
    const text = `\n${listOf(items, indent)}\n`;
    expect([[...piecesOfList(text)].length > 10, piecesOfList(uncut(text))]).toEqual([true, undefined]);
    expect(read(text).objects.problems).toHaveLength(1);
    expect(JSON.stringify(read(text))).toBe(JSON.stringify(read(uncut(text))));
  },
);

test.each([
  ["damage in the middle", (text) => text.replace('"object-200"', "}")],
  ["an item that nests too deeply", (text) => text.replace('"object-200"', "[".repeat(99) + "]".repeat(99))],
  ["a second List", (text) => `${text}\n${listOf([ROLE_JSON])}`],
  ["other items under the same key", (text) => `${text.slice(0, -1)},"items":null}`],
])("with %s it is read as a whole", (_, change) => {
  const text = change(listOf(items));
  const [pieces, whole] = [read(text).objects, read(uncut(text)).objects];
  expect([contentOf(pieces), pieces.problems]).toEqual([contentOf(whole), whole.problems]);
});
