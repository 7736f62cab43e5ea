import {
  formatResource,
  isSpecialVerb,
  matchesGroup,
  matchesResource,
  matchesUrl,
  splitResource,
  STANDARD_VERBS,
  type Policy,
  type PolicyRule,
} from "@rolegraph/rbac";
import { wordsOf } from "./common.ts";

/** Whether the rule has the word by a wildcard. A word that the catalogue lacks may be any custom resource. */
function wildcardTest({ catalog }: Policy, word: string): (rule: PolicyRule) => boolean {
  if (word.startsWith("/")) return (rule) => matchesUrl(rule, word);
  if (STANDARD_VERBS.includes(word) || isSpecialVerb(word)) return ({ verbs }) => verbs.includes("*");
  const known = [
    ...catalog.called(word),
    ...catalog.resources.filter(({ group, name }) => formatResource(group, name).includes(word)),
  ];
  if (known.length > 0)
    return (rule) =>
      known.some(({ group, name }) => matchesGroup(rule, group) && matchesResource(rule, splitResource(name)));
  return ({ apiGroups = [], resources = [] }) =>
    resources.includes("*") && apiGroups.some((group) => !catalog.builtInGroups.has(group));
}

/** A test for a rule that has every word of the query: in `text`, or by a wildcard. */
export function ruleMatcher(policy: Policy, query: string | undefined): (rule: PolicyRule, text: string) => boolean {
  const tests = wordsOf(query).map((word) => [word, wildcardTest(policy, word)] as const);
  return (rule, text) => tests.every(([word, byWildcard]) => text.toLowerCase().includes(word) || byWildcard(rule));
}
