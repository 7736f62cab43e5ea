import type { Fix } from "@rolegraph/manifests";
import {
  explainCheck,
  formatSelector,
  groupBy,
  joinWords,
  type Labels,
  type NearMiss,
  nearMissesOf,
  plainRulesOf,
  Policy,
  requirementsOf,
  type Role,
  satisfies,
} from "@rolegraph/rbac";
import { isDefaultObject } from "../../default-policy.ts";
import { isSweeping } from "../../denials/diagnosis.ts";
import { aggregate, documents, feeder } from "../examples.ts";
import { fixOf, type LintRule } from "../rule.ts";

/**
 * The labels that only narrow a selector, such as `app.kubernetes.io/part-of`: a role carries those without asking to be
 * aggregated. It asks with a label that speaks of aggregation or, if the selector has none, with one that is "true".
 */
function qualifiersIn(labels: Labels): string[] {
  const keys = Object.keys(labels);
  const others = keys.filter((key) => !/aggregat/i.test(key));
  return others.length < keys.length ? others : keys.filter((key) => labels[key] !== "true");
}

/** One selector for each set of the wanted labels that a near miss carries. Each keeps all qualifiers. */
function split(policy: Policy, role: Role, index: number, misses: readonly NearMiss[]): Fix | undefined {
  const { matchLabels = {}, matchExpressions } = role.selectors?.[index] ?? {};
  const qualifiers = qualifiersIn(matchLabels);
  const sets = misses
    .map(({ checks }) => checks.filter(({ holds }) => holds).map(({ requirement }) => requirement.key))
    .filter((set) => set.length > qualifiers.length && qualifiers.every((key) => set.includes(key)));
  const keys = Object.keys(matchLabels);
  // If a wanted label is on no role at all, it is the feeders that lack it.
  if (matchExpressions || !keys.every((key) => sets.some((set) => set.includes(key)))) return undefined;
  const values = [...new Map(sets.map((set) => [set.join(), set])).values()]
    .sort((a, b) => keys.indexOf(a[0] ?? "") - keys.indexOf(b[0] ?? ""))
    .map((set) => ({
      matchLabels: Object.fromEntries(Object.entries(matchLabels).filter(([key]) => set.includes(key))),
    }));
  const isSelected = ({ labels }: Role): boolean =>
    values.some((selector) => requirementsOf(selector).every((each) => satisfies(labels, each)));
  if (
    policy.snapshot.roles.some(
      (each) => each.kind === "ClusterRole" && isSelected(each) && isSweeping(plainRulesOf(policy, each)),
    )
  )
    return undefined;
  return fixOf(role, "Split the selector", {
    op: "splice",
    path: ["aggregationRule", "clusterRoleSelectors", index],
    values,
  });
}

function relabel(policy: Policy, { role, checks }: NearMiss): Fix | undefined {
  const [typo, ...others] = checks.filter(({ holds }) => !holds);
  const [wanted, ...alternatives] = typo?.requirement.values ?? [];
  if (!typo?.found || others.length > 0 || isDefaultObject(policy, role)) return undefined;
  const path = ["metadata", "labels", typo.found.key];
  if (typo.typo === "key")
    return fixOf(role, `Correct the label of ${role.name}`, { op: "rename", path, key: typo.requirement.key });
  return alternatives.length > 0
    ? undefined
    : fixOf(role, `Correct the label of ${role.name}`, { op: "replace", path, value: wanted });
}

const FEEDERS = [
  feeder("reads", 'read: "true"'),
  feeder("deletes", 'delete: "true"', 'apiGroups: [""], resources: [pods], verbs: [delete]'),
];

export const selectorNearMiss: LintRule = {
  name: "selector-near-miss",
  finds:
    "A ClusterRole that seems meant to feed an aggregate and does not: one selector wants several labels and each feeder carries some of them, which repeating kubectl's `--aggregation-rule` does, or a key or value is off by case or a typo.",
  bad: documents(aggregate("name: janitor", ['read: "true", delete: "true"']), ...FEEDERS),
  good: documents(aggregate("name: janitor", ['read: "true"', 'delete: "true"']), ...FEEDERS),
  ignoresBindings: true,
  *check(policy) {
    for (const object of policy.graph.order.flat()) {
      const misses = nearMissesOf(policy, object);
      const partial = misses.filter(({ cause }) => cause === "some-labels");
      for (const [index, group] of groupBy(partial, ({ selector }) => selector)) {
        const fix = split(policy, object, index, group);
        const names = joinWords(
          group.map(({ role }) => role.name),
          3,
        );
        yield {
          object,
          severity: fix || policy.graph.feedersOf(object).length === 0 ? "warning" : "note",
          message: `One selector wants all of ${formatSelector(object.selectors?.[index] ?? {})}. ${names} ${group.length > 1 ? "each have" : "has"} only some of these labels, so the selector matches nothing.`,
          fix,
        };
      }
      for (const miss of misses.filter(({ cause }) => cause !== "some-labels")) {
        const reason = miss.checks
          .filter(({ holds }) => !holds)
          .map(explainCheck)
          .join("; ");
        yield {
          object,
          severity: "warning",
          message: `${miss.role.name} ${reason}, so ${object.name} does not get its rules.`,
          source: object.source ?? miss.role.source,
          // If no role spells the label the selector's way, the typo may as well be in the selector.
          fix:
            isDefaultObject(policy, object) ||
            policy.graph.matchesOf(object)[miss.selector]?.length ||
            misses.length === 1
              ? relabel(policy, miss)
              : undefined,
        };
      }
    }
  },
};
