import {
  compareRefs,
  getOrCreate,
  explainCheck,
  formatRequirement,
  keyOf,
  memoize,
  nearMissesOf,
  qualifiedName,
  refOf,
  requirementsOf,
  unique,
  type Binding,
  type BindingKind,
  type Labels,
  type ObjectRef,
  type Role,
  type SourceLocation,
  type Subject,
} from "@rolegraph/rbac";
import * as z from "zod/mini";
import { matcher, optional, pageOf, paging, type Page } from "../params/common.ts";
import { findRole, roleParams } from "../params/lookup.ts";
import { question } from "../question.ts";
import type { State } from "../state.ts";
import { roleSummaryOf, type RoleSummary } from "./roles.ts";

const SUBJECTS_IN_GRAPH = 10;

export interface SelectorView {
  /** All of these must hold, each in the syntax of `kubectl get -l`. None: it takes every ClusterRole. */
  readonly requirements: readonly string[];
  readonly feeders: readonly string[];
  /** With a change: those of `feeders` that it adds, and the feeders that it takes away. */
  readonly added?: readonly string[];
  readonly removed?: readonly string[];
  readonly nearMisses: readonly { readonly name: string; readonly reason: string }[];
}

export interface AggregateView {
  readonly name: string;
  /** 0 for the role that was asked about, 1 for an aggregated feeder of it, and so on. */
  readonly depth: number;
  readonly inCycle: boolean;
  readonly selectors: readonly SelectorView[];
}

export interface BoundSubject {
  readonly subject: Subject;
  readonly clusterWide: boolean;
  readonly bindingCount: number;
  /** The first few. */
  readonly bindings: readonly ObjectRef<BindingKind>[];
}

export interface Aggregation {
  readonly role: RoleSummary & {
    readonly labels?: Labels;
    readonly source?: SourceLocation;
    readonly derivedFrom?: string;
  };
  /** The role and each aggregated role that feeds it at any depth, nearest first. Empty for a plain role. */
  readonly aggregates: readonly AggregateView[];
  /** Every role that `aggregates` names. */
  readonly items: readonly RoleSummary[];
  /** The aggregates that this role's rules flow into; `depth` 1 selects it directly. */
  readonly feeds: readonly (RoleSummary & { readonly depth: number; readonly via: string })[];
  readonly bound: Page<BoundSubject>;
}

/** A removed feeder is listed under the selector in whose place it was, or under the last. */
function changesOf({ policy, before }: State, aggregate: Role, index: number): Pick<SelectorView, "added" | "removed"> {
  if (!before) return {};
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

function viewOf(state: State, aggregate: Role, depth: number): AggregateView {
  const { policy } = state;
  const misses = nearMissesOf(policy, aggregate);
  const matches = policy.graph.matchesOf(aggregate);
  const selectors = (aggregate.selectors ?? []).map((selector, index) => ({
    requirements: requirementsOf(selector).map(formatRequirement),
    feeders: (matches[index] ?? []).map(({ name }) => name),
    ...changesOf(state, aggregate, index),
    nearMisses: misses
      .filter((miss) => miss.selector === index)
      .map(({ role, checks }) => ({
        name: role.name,
        reason: checks
          .filter(({ holds }) => !holds)
          .map(explainCheck)
          .join("; "),
      })),
  }));
  return { name: aggregate.name, depth, inCycle: policy.graph.cycleOf(aggregate) !== undefined, selectors };
}

/** Those bound cluster-wide first, then groups, then the most widely bound. */
const boundBy = memoize((bindings: readonly Binding[]): readonly BoundSubject[] => {
  const bound = new Map<
    string,
    { subject: Subject; clusterWide: boolean; bindingCount: number; bindings: ObjectRef<BindingKind>[] }
  >();
  for (const binding of bindings) {
    for (const subject of binding.subjects) {
      const entry = getOrCreate(bound, keyOf(subject), () => ({
        subject,
        clusterWide: false,
        bindingCount: 0,
        bindings: [],
      }));
      entry.clusterWide ||= binding.namespace === undefined;
      if (entry.bindingCount++ < 3) entry.bindings.push(refOf(binding));
    }
  }
  return [...bound.values()].sort(
    (a, b) =>
      Number(b.clusterWide) - Number(a.clusterWide) ||
      b.bindingCount - a.bindingCount ||
      compareRefs(a.subject, b.subject),
  );
});

export const aggregation = question({
  summary: "The graph around a role: its selectors, feeders and near misses, what it feeds, and who is bound to it.",
  params: z.object(roleParams),
  answer(state, params): Aggregation {
    const { policy } = state;
    const role = findRole(policy, params);
    const upstream = policy.graph.upstreamOf(role);
    const downstream = policy.graph.downstreamOf(role);
    const aggregates = [...upstream]
      .filter(([each]) => each.selectors)
      .map(([each, depth]) => viewOf(state, each, depth));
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
      bound: pageOf(boundBy(policy.bindingsTo(role)), { limit: SUBJECTS_IN_GRAPH }, (each) => each),
    };
  },
});

export const roleSubjects = question({
  summary: "The subjects that are bound to a role.",
  params: z.object({ ...roleParams, q: optional, ...paging }),
  answer({ policy }, params): Page<BoundSubject> {
    const matches = matcher(params.q);
    const found = boundBy(policy.bindingsTo(findRole(policy, params))).filter(({ subject }) =>
      matches(qualifiedName(subject)),
    );
    return pageOf(found, params, (each) => each);
  },
});
