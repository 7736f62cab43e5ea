import fc from "fast-check";

const SNIPPETS = [
  ...["\n", "\n---\n", "\n...\n", "\t", " ", "  ", "\r", "\u00A0", "\u200B", "\0", "\uD800", "“", "”", '"', "'", "\\"],
  ...["- ", ": ", "? ", ",", "#", "|", ">", "[", "]", "{", "}", "{{", "}}", "&a ", "*a", "!", "!!binary ", "%", "<<: "],
  ...["null", "yes", "1", "__proto__", "${A}", "\n```\n", "\n$ ", "\ncat <<EOF\n", "\nitems:\n", "\n@@ -1 +1 @@\n"],
];

const edit = fc.record({
  at: fc.noBias(fc.nat(9999)),
  remove: fc.constantFrom(0, 0, 1, 2, 12, 80),
  insert: fc.constantFrom("", ...SNIPPETS),
});

/** One of the texts after a few slips of the hand. */
export function damaged(texts) {
  return fc.tuple(fc.constantFrom(...texts), fc.array(edit, { minLength: 1, maxLength: 4 })).map(([text, edits]) =>
    edits.reduce((current, { at, remove, insert }) => {
      const offset = Math.floor((at / 10_000) * current.length);
      return current.slice(0, offset) + insert + current.slice(offset + remove);
    }, text),
  );
}

export const noise = fc
  .array(fc.oneof(fc.constantFrom(...SNIPPETS), fc.string()), { size: "medium" })
  .map((parts) => parts.join(""));

function pathsIn(value) {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => [[key], ...pathsIn(item).map((path) => [key, ...path])]);
}

/** One of the objects with any value in the place of one of its own. */
export function misshapen(objects) {
  const places = objects.flatMap((object) => pathsIn(object).map((path) => ({ object, path })));
  return fc.tuple(fc.constantFrom(...places), fc.jsonValue({ maxDepth: 2 })).map(([{ object, path }, value]) => {
    const copy = JSON.parse(JSON.stringify(object));
    path.slice(0, -1).reduce((parent, key) => parent[key], copy)[path.at(-1)] = value;
    return copy;
  });
}
