import type { FieldPath } from "@rolegraph/manifests";
import { type Binding, joinWords, type RbacObject, type SourceLocation, unique } from "@rolegraph/rbac";
import { bindingOf } from "../examples.ts";
import { fixOf, type LintRule, type Report, writtenRules } from "../rule.ts";

/** Cyrillic and Greek letters, and at the same places the Latin ones that they look like. */
const [FOREIGN, LATIN] = ["аеорсухіјѕԁһԛԝοАВЕКМНОРСТХΑΒΕΗΙΚΜΝΟΡΤΧ", "aeopcyxijsdhqwoABEKMHOPCTXABEHIKMNOPTX"];

const NOT_ASCII = /[^ -~]/gu;

const isOdd = (text: string): boolean => /[^ -~]/.test(text);
const hasOddName = ({ name, roleRef, subjects }: Binding): boolean =>
  isOdd(name) || isOdd(roleRef.name) || subjects.some((each) => isOdd(each.name) || isOdd(each.namespace ?? ""));

/** What a reader takes the text for. Letters, spaces and dashes are changed only if that leaves plain ASCII. */
function appearanceOf(text: string): string {
  if (!isOdd(text)) return text;
  const visible = text
    .replace(/[\u00AD\u200B\u200E\u200F\u202A-\u202E\u2060-\u2069\uFEFF]/g, "")
    .replace(/^[“”„‘’‚«](.*)[“”‘’»"']$/, "$1")
    .trim();
  const hasLatin = /[a-z]/i.test(visible);
  const plain = visible
    .normalize("NFKC")
    .replace(/[\u200C\u200D]/g, "")
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .replace(NOT_ASCII, (character) => (hasLatin && LATIN[FOREIGN.indexOf(character)]) || character);
  return isOdd(plain) ? visible : plain;
}

function codeOf(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}

function* reportOn(object: RbacObject, text: string, path: FieldPath, source?: SourceLocation): Generator<Report> {
  const meant = appearanceOf(text);
  if (meant === text) return;
  const odd = unique(text.match(NOT_ASCII) ?? []).filter((character) => !meant.includes(character));
  const spelt = text.replace(NOT_ASCII, (character) =>
    odd.includes(character) ? `<${codeOf(character)}>` : character,
  );
  yield {
    object,
    source,
    severity: "warning",
    message: `"${spelt}" looks like "${meant}", but has ${joinWords(odd.map(codeOf), 3)} in it. To Kubernetes those are two names.`,
    fix: fixOf(object, `Change it to "${meant}"`, { op: "replace", path, value: meant }),
  };
}

export const lookAlikeCharacters: LintRule = {
  name: "look-alike-characters",
  finds:
    "A name, or a word of a rule, with a character that cannot be seen or that looks like another: a zero-width or non-breaking space, curly quotes, a long dash, or a Cyrillic letter among Latin ones.",
  bad: bindingOf("kind: ClusterRole, name: view", "kind: Group, name: “sre”"),
  good: bindingOf("kind: ClusterRole, name: view", "kind: Group, name: sre"),
  *check(policy) {
    const { roles, bindings } = policy.snapshot;
    for (const role of roles) if (isOdd(role.name)) yield* reportOn(role, role.name, ["metadata", "name"]);
    for (const binding of bindings.filter(hasOddName)) {
      yield* reportOn(binding, binding.name, ["metadata", "name"]);
      yield* reportOn(binding, binding.roleRef.name, ["roleRef", "name"]);
      for (const [index, { name, namespace = "" }] of binding.subjects.entries()) {
        yield* reportOn(binding, name, ["subjects", index, "name"]);
        yield* reportOn(binding, namespace, ["subjects", index, "namespace"]);
      }
    }
    for (const written of writtenRules(policy))
      for (const field of ["apiGroups", "resources", "resourceNames", "nonResourceURLs", "verbs"] as const)
        for (const [at, word] of written.rule[field]?.entries() ?? [])
          if (isOdd(word)) yield* reportOn(written.object, word, ["rules", written.index, field, at], written.source);
  },
};
