import fc from "fast-check";
import { expect, test } from "vitest";
import { Glob } from "./glob.ts";

const patterns = fc.array(fc.constantFrom("a", "b", "-", "*", "?"), { maxLength: 6 }).map((parts) => parts.join(""));
const names = fc.array(fc.constantFrom("a", "b", "-", "*", "?", "\\"), { maxLength: 7 }).map((parts) => parts.join(""));

test("a glob matches what the regular expression does", () => {
  const law = (pattern, name) =>
    new Glob(pattern).matches(name) ===
    new RegExp(`^${pattern.replaceAll("?", ".").replaceAll("*", ".*")}$`).test(name);
  fc.assert(fc.property(patterns, names, law), { numRuns: 3000 });
});

test("an escaped name is a pattern for that name alone", () => {
  fc.assert(
    fc.property(names, (name) => new Glob(Glob.escape(name)).literal === name),
    { numRuns: 1000 },
  );
});

test("an instance matches and is free, until none is left", () => {
  const taken = new Set();
  for (let name = new Glob("n?").instance(); name; name = new Glob("n?").instance((each) => taken.has(each)))
    taken.add(name);
  expect([taken.size, [...taken].every((name) => new Glob("n?").matches(name))]).toEqual([36, true]);
  expect(new Glob("prod-*").instance((name) => name === "prod-new")).toBe("prod-new1");
});

test.each([
  ["dev-*", "*-shop", true],
  ["a*b", "a?", true],
  ["*", "prod", true],
  ["dev-*", "prod-*", false],
  ["a??", "a?", false],
])("%s and %s have a name in common: %s", (one, other, expected) => {
  const globs = [new Glob(one), new Glob(other)];
  const name = globs[0].commonWith(globs[1]);
  expect(name !== undefined && globs.every((each) => each.matches(name))).toBe(expected);
  expect(name === undefined).toBe(!expected);
});
