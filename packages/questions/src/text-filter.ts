/** What the parameter `q` keeps. */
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

/** Turns an account's user name into `NAMESPACE/NAME`, as lists spell it. */
export function asAccountName(text: string): string {
  return text.startsWith("system:serviceaccount:")
    ? text.slice("system:serviceaccount:".length).replace(":", "/")
    : text;
}

export function wordsOf(query = ""): string[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return words.map(asAccountName);
}

/** A test for text that holds every word of the query, in any case and order. */
export function matcher(query: string | undefined): (text: string) => boolean {
  const words = wordsOf(query);
  if (words.length === 0) return () => true;
  return (text) => {
    const lower = asAccountName(text.toLowerCase());
    return words.every((word) => lower.includes(word));
  };
}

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
