import {
  explainFailures,
  formatRequirement,
  nearMissesOf,
  requirementsOf,
  unique,
  type Policy,
  type Role,
} from "@rolegraph/rbac";
import type { Comparison } from "@rolegraph/sources";
import { graphFocus } from "../focus.ts";
import { findRole } from "../lookup.ts";
import { pageOf } from "../page.ts";
import { roleParams } from "../params/common.ts";
import { question, RBAC_LISTS } from "../question.ts";
import { affectsRole } from "../unread.ts";
import { roleSummaryOf } from "./role-list.ts";
import { boundBy, roleSubjects } from "./role-subjects.ts";

const SUBJECTS_IN_GRAPH = 10;

/** A removed feeder is listed under the selector in whose place it was, or under the last. */
function changesOf(
  { before, after: { policy } }: Comparison,
  aggregate: Role,
  index: number,
): Record<"added" | "removed", string[]> {
  const old = before.policy.role(aggregate.name);
  const names = (roles: readonly Role[] = []): string[] => roles.map(({ name }) => name);
  const [had, has] = [
    new Set(names(old && before.policy.graph.feedersOf(old))),
    new Set(names(policy.graph.feedersOf(aggregate))),
  ];
  const isLast = index === (aggregate.selectors?.length ?? 0) - 1;
  const former = old
    ? before.policy.graph
        .matchesOf(old)
        .slice(index, isLast ? undefined : index + 1)
        .flat()
    : [];
  return {
    added: names(policy.graph.matchesOf(aggregate)[index]).filter((name) => !had.has(name)),
    removed: unique(names(former)).filter((name) => !has.has(name)),
  };
}

function viewOf(policy: Policy, aggregate: Role, depth: number, comparison: Comparison | undefined) {
  const misses = nearMissesOf(policy, aggregate);
  const matches = policy.graph.matchesOf(aggregate);
  const selectors = (aggregate.selectors ?? []).map((selector, index) => ({
    requirements: requirementsOf(selector).map(formatRequirement),
    feeders: (matches[index] ?? []).map(({ name }) => name),
    ...(comparison && changesOf(comparison, aggregate, index)),
    nearMisses: misses
      .filter((miss) => miss.selector === index)
      .map(({ role, checks }) => ({
        name: role.name,
        reason: explainFailures(checks),
      })),
  }));
  return { name: aggregate.name, depth, inCycle: policy.graph.cycleOf(aggregate) !== undefined, selectors };
}

export const aggregation = question({
  summary: "The graph around a role: its selectors, feeders and near misses, what it feeds, and who is bound to it.",
  params: roleParams,
  cost: "quick",
  dependsOn: { lists: RBAC_LISTS, isAffectedBy: affectsRole, focus: graphFocus },
  warmUp: (policy) => policy.role("admin") && { role: "admin" },
  answer(t) {
    const selector = t.object({
      /** All must hold, each in the syntax of `kubectl get -l`. Without any, the selector takes every ClusterRole. */
      requirements: t.texts,
      feeders: t.texts,
      /** Under a change: those of `feeders` that the change adds, and the feeders that it takes away. */
      ...{ added: t.maybeTexts, removed: t.maybeTexts },
      nearMisses: t.list(t.object({ name: t.text, reason: t.text })),
    });
    return t.object({
      role: t.object({ ...t.roleSummary.shape, labels: t.labels, source: t.source, derivedFrom: t.maybeText }),
      /** The role, at depth 0, and each aggregated role that feeds it, nearest first. Empty for a plain role. */
      aggregates: t.list(t.object({ name: t.text, depth: t.number, inCycle: t.boolean, selectors: t.list(selector) })),
      /** Every role that `aggregates` names. */
      items: t.list(t.roleSummary),
      /** The aggregates that this role's rules flow into; one at `depth` 1 selects the role directly. */
      feeds: t.list(t.object({ ...t.roleSummary.shape, depth: t.number, via: t.text })),
      bound: roleSubjects.answer(t),
    });
  },
  handler({ policy }, params, comparison) {
    const role = findRole(policy, params);
    const upstream = policy.graph.upstreamOf(role);
    const downstream = policy.graph.downstreamOf(role);
    const aggregates = [...upstream]
      .filter(([each]) => each.selectors)
      .map(([each, depth]) => viewOf(policy, each, depth, comparison));
    const missed = aggregates.flatMap(({ selectors }) => selectors.flatMap(({ nearMisses }) => nearMisses));
    const named = new Set([...upstream.keys(), ...missed.flatMap(({ name }) => policy.role(name) ?? [])]);
    const feeds = [...downstream].slice(1).map(([each, depth]) => {
      const via = policy.graph.feedersOf(each).find((feeder) => downstream.get(feeder) === depth - 1) ?? role;
      return { ...roleSummaryOf(policy, each), depth, via: via.name };
    });
    return {
      role: { ...roleSummaryOf(policy, role), labels: role.labels, source: role.source, derivedFrom: role.derivedFrom },
      aggregates,
      items: [...named].map((each) => roleSummaryOf(policy, each)),
      feeds,
      bound: pageOf(boundBy(policy.bindingsTo(role)), { limit: SUBJECTS_IN_GRAPH }),
    };
  },
});
