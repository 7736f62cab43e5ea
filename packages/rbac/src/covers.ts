import { append, getOrCreate, memoize, unique } from "./collections.ts";
import type { PolicyRule } from "./model.ts";
import { matchesGroup, matchesResource, matchesUrl, matchesVerb, splitResource } from "./rule.ts";

interface Dimension {
  readonly field: keyof PolicyRule;
  /** Undefined stands for "every name". */
  holds(held: PolicyRule, value: string | undefined): boolean;
}

const VERBS: Dimension = { field: "verbs", holds: (held, verb = "") => matchesVerb(held, verb) };
const URL_DIMENSIONS: readonly Dimension[] = [
  { field: "nonResourceURLs", holds: (held, url = "") => matchesUrl(held, url) },
  VERBS,
];
const RESOURCE_DIMENSIONS: readonly Dimension[] = [
  { field: "apiGroups", holds: (held, group = "") => matchesGroup(held, group) },
  { field: "resources", holds: (held, resource = "") => matchesResource(held, splitResource(resource)) },
  VERBS,
  {
    field: "resourceNames",
    holds: ({ resourceNames }, name) => !resourceNames?.length || (name !== undefined && resourceNames.includes(name)),
  },
];

const byGroup = memoize((held: readonly PolicyRule[]) => {
  const groups = new Map<string, PolicyRule[]>();
  for (const rule of held) for (const group of new Set(rule.apiGroups)) append(groups, group, rule);
  return groups;
});

/**
 * The part of `wanted` that `held` does not cover, by the API server's escalation check: each group × resource × verb
 * × name on its own, and a `*` only by a `*`. Values that the same held rules match are handled together, so the
 * product is never spelled out.
 */
export function uncovered(wanted: readonly PolicyRule[], held: readonly PolicyRule[]): PolicyRule[] {
  const groups = byGroup(held);
  return wanted.flatMap((rule) => {
    if (rule.nonResourceURLs?.length) return remainder(rule, held, URL_DIMENSIONS);
    const candidates = unique([...(rule.apiGroups ?? []), "*"].flatMap((group) => groups.get(group) ?? []));
    return remainder(rule, candidates, RESOURCE_DIMENSIONS);
  });
}

/** The permissions that both lists give. */
export function sharedRules(left: readonly PolicyRule[], right: readonly PolicyRule[]): PolicyRule[] {
  const within = (own: readonly PolicyRule[], other: readonly PolicyRule[]): PolicyRule[] =>
    own.flatMap((rule) => uncovered([rule], uncovered([rule], other)));
  return compact([...within(left, right), ...within(right, left)]);
}

function remainder(
  rule: PolicyRule,
  held: readonly PolicyRule[],
  [dimension, ...rest]: readonly Dimension[],
): PolicyRule[] {
  if (held.length === 0) return [rule];
  if (!dimension) return [];
  const values = rule[dimension.field];
  if (!values?.length)
    return remainder(
      rule,
      held.filter((each) => dimension.holds(each, undefined)),
      rest,
    );

  const classes = new Map<string, { values: string[]; held: PolicyRule[] }>();
  for (const value of new Set(values)) {
    const isHeld = held.map((each) => dimension.holds(each, value));
    const make = () => ({ values: [], held: held.filter((_, index) => isHeld[index]) });
    getOrCreate(classes, isHeld.map(Number).join(""), make).values.push(value);
  }
  const parts = [...classes.values()].flatMap((each) =>
    remainder({ ...rule, [dimension.field]: each.values }, each.held, rest),
  );
  return mergeAlong(parts, dimension.field);
}

/** Joins rules that differ in one field alone. */
function mergeAlong(rules: readonly PolicyRule[], field: keyof PolicyRule): PolicyRule[] {
  if (rules.length < 2) return [...rules];
  const fields = ["apiGroups", "resources", "resourceNames", "nonResourceURLs", "verbs"] as const;
  const merged = new Map<string, { rule: PolicyRule; values: Set<string> }>();
  for (const rule of rules) {
    const key = JSON.stringify(
      fields.map((each) => (each === field ? Boolean(rule[each]?.length) : (rule[each]?.toSorted() ?? []))),
    );
    const { values } = getOrCreate(merged, key, () => ({ rule, values: new Set<string>() }));
    for (const value of rule[field] ?? []) values.add(value);
  }
  return [...merged.values()].map(({ rule, values }) => (values.size > 0 ? { ...rule, [field]: [...values] } : rule));
}

/** The same permissions in few rules, each permission once. */
export function compact(rules: readonly PolicyRule[]): PolicyRule[] {
  const disjoint: PolicyRule[] = [];
  const groups = new Map<string, PolicyRule[]>();
  const breadth = ({ verbs, apiGroups = [], resources = [], resourceNames }: PolicyRule): number =>
    [verbs, apiGroups, resources].filter((values) => values.includes("*")).length - (resourceNames?.length ? 4 : 0);
  for (const rule of rules.toSorted((a, b) => breadth(b) - breadth(a))) {
    const keys = rule.apiGroups ?? ["/"];
    for (const part of uncovered([rule], unique([...keys, "*"].flatMap((group) => groups.get(group) ?? [])))) {
      disjoint.push(part);
      for (const group of part.apiGroups ?? keys) append(groups, group, part);
    }
  }
  return (["verbs", "resourceNames", "resources", "nonResourceURLs"] as const).reduce(mergeAlong, disjoint);
}

/** How many group × resource × name × verb combinations the rules spell out. A wildcard counts as one. */
export function countPermissions(rules: readonly PolicyRule[]): number {
  const size = (values: readonly string[] | undefined): number => new Set(values).size || 1;
  return rules.reduce(
    (sum, rule) =>
      sum +
      size(rule.verbs) *
        size(rule.apiGroups) *
        size(rule.resources) *
        size(rule.resourceNames) *
        size(rule.nonResourceURLs),
    0,
  );
}
