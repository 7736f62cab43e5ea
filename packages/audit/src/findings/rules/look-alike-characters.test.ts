import { applyFix } from "@rolegraph/manifests";
import { expect, test } from "vitest";
import { findingsIn, testRule } from "../../testing/lint.ts";
import { bindingOf, roleWith } from "../examples.ts";
import { lookAlikeCharacters } from "./look-alike-characters.ts";

const bound = (name) => bindingOf("kind: ClusterRole, name: view", `kind: Group, name: ${name}`);

testRule(lookAlikeCharacters, { finds: "warning on readers", fixes: true }, [
  ...["José", "山田\u3000太郎", "разработка"].map((name) => [`${name} is what it seems`, bound(name), []]),
  ["a rule's words count", roleWith("apiGroups: [“”], resources: [pods], verbs: [get]"), ["warning"]],
]);

test.each([
  ["s\u200Bre", "s<U+200B>re"],
  ["sre\u00A0", "sre<U+00A0>"],
  ["sr\u0435", "sr<U+0435>"],
])("%s is named with its code, and the fix makes it sre", (name, spelt) => {
  const [{ message, fix }] = findingsIn(bound(name), lookAlikeCharacters);
  expect(message).toContain(`"${spelt}" looks like "sre"`);
  expect(applyFix(bound(name), fix)).toBe(bound("sre"));
});
