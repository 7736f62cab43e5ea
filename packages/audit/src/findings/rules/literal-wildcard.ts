import type { Fix } from "@rolegraph/manifests";
import type { Catalog, PolicyRule } from "@rolegraph/rbac";
import { isPartialWildcard, namesIdentities } from "../../api-names.ts";
import { roleWith } from "../examples.ts";
import { fixOf, doubtfulRules, type LintRule, type WrittenRule } from "../rule.ts";

/** The API server itself asks for these names: for a domain of signers, for four groups or more at once, for every API group. */
function isAskedFor(name: string, rule: PolicyRule): boolean {
  const isStarred = (resource: string): boolean =>
    resource === "admissionReviewAPIGroups" || (/^(?:groups|userextras\/.+)$/.test(resource) && namesIdentities(rule));
  return Boolean(
    name === "*" ? rule.resources?.some(isStarred) : name.endsWith("/*") && rule.resources?.includes("signers"),
  );
}

const LITERALS: readonly [keyof PolicyRule, (word: string, rule: PolicyRule) => boolean, string][] = [
  ["apiGroups", isPartialWildcard, "Only a whole * stands for every group."],
  ["verbs", isPartialWildcard, "Only a whole * stands for every verb."],
  [
    "resources",
    (word) => isPartialWildcard(word) && !/^\*\/[^*]+$/.test(word),
    "Only * and */SUBRESOURCE are wildcards.",
  ],
  [
    "resourceNames",
    (word, rule) => word.includes("*") && !isAskedFor(word, rule),
    "Names match exactly; leave resourceNames out for every name.",
  ],
  ["nonResourceURLs", (word) => /\*[^*]/.test(word), "In a URL only a * at the end is a wildcard."],
];

function spellOut(catalog: Catalog, { object, rule, index }: WrittenRule, word: string): Fix | undefined {
  const { apiGroups = [], resources = [] } = rule;
  const known = apiGroups.flatMap((group) => catalog.inGroup(group)).map(({ name }) => name);
  const values = known.filter(
    (name) => word.endsWith("/*") && name.startsWith(word.slice(0, -1)) && !resources.includes(name),
  );
  const path = ["rules", index, "resources", resources.indexOf(word)];
  return values.length > 0
    ? fixOf(object, `List the subresources of ${word.slice(0, -2)}`, { op: "splice", path, values })
    : undefined;
}

export const literalWildcard: LintRule = {
  name: "literal-wildcard",
  finds: "A `*` that Kubernetes takes as plain text: `pods/*`, a name `web-*`, a group `*.example.com`, a user `*`.",
  bad: roleWith("apiGroups: [apps], resources: [deployments/*], verbs: [get]"),
  good: roleWith("apiGroups: [apps], resources: [deployments/scale, deployments/status], verbs: [get]"),
  *check(policy) {
    for (const written of doubtfulRules(policy)) {
      const { object, rule, source } = written;
      for (const [field, isLiteral, advice] of LITERALS) {
        for (const word of rule[field] ?? []) {
          if (!isLiteral(word, rule)) continue;
          yield {
            object,
            source,
            severity: field !== "resourceNames" && rule[field]?.includes("*") ? "note" : "warning",
            message: `"${word}" in ${field} is plain text, so it matches nothing. ${advice}`,
            fix: field === "resources" ? spellOut(policy.catalog, written, word) : undefined,
          };
        }
      }
    }
    for (const object of policy.snapshot.bindings) {
      for (const { kind, name, namespace } of object.subjects) {
        if (!name.includes("*") && !namespace?.includes("*")) continue;
        const message = `The * in the ${kind} "${namespace === undefined ? name : `${namespace}/${name}`}" is plain text, so this binds nobody. Bind a group to reach many subjects.`;
        yield { object, severity: "warning", message };
      }
    }
  },
};
