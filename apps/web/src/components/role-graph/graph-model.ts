/** Turns an aggregation answer into columns of nodes: what is shown, and what is folded away. */
import type { AggregateView, Aggregation, RoleSummary } from "@rolegraph/questions";
import { count, hidingGaps, type Subject } from "@rolegraph/rbac";
import { scopeOfBound } from "@rolegraph/reports";

const MAX_NESTING = 2;
const MAX_COLUMNS = 5;
const ROWS_PER_COLUMN = 10;
const MAX_SELECTORS = 8;
const MAX_MISSES = 3;
const MAX_SUBJECTS = 8;

export interface Port {
  readonly requirements: readonly string[];
  readonly empty: boolean;
}

type RolePart = "root" | "feeder" | "fed";

export type NodeContent =
  | {
      readonly type: "role";
      readonly role: RoleSummary;
      readonly ports: readonly Port[];
      readonly hiddenPorts: number;
      readonly part: RolePart;
      readonly inCycle?: boolean;
    }
  | { readonly type: "removed"; readonly name: string }
  | { readonly type: "miss"; readonly role: RoleSummary; readonly reason: string; readonly aggregate: string }
  | {
      readonly type: "fold";
      readonly label: string;
      readonly aggregate: string;
      readonly selector: number;
      readonly names: readonly string[];
    }
  | { readonly type: "subject"; readonly subject: Subject; readonly scope: string; readonly namespace?: string }
  | { readonly type: "more-subjects" | "nobody"; readonly label: string };

export interface GraphNode {
  readonly id: number;
  /** The root's is 0. Feeders are to its left, below 0. */
  readonly column: number;
  readonly content: NodeContent;
  /** The proposed change makes this role a feeder. */
  readonly added?: boolean;
}

export interface GraphEdge {
  readonly from: GraphNode;
  readonly to: GraphNode;
  /** The selector of `to` that the edge ends at. */
  readonly port?: number;
  readonly dashed?: boolean;
}

export interface GraphModel {
  readonly nodes: readonly GraphNode[];
  readonly edges: readonly GraphEdge[];
}

/** What stands in the place of the subjects of a role that no binding was found for. */
export function nobodyBound({ unread }: Aggregation): string {
  return hidingGaps(unread).length > 0 ? "Subjects unknown" : "No binding found";
}

/** `withSubjects` is false where there is no room for the right-hand side. */
export function modelOf(aggregation: Aggregation, withSubjects: boolean): GraphModel {
  const views = new Map(aggregation.aggregates.map((view) => [view.name, view]));
  const cards = new Map(aggregation.items.map((card) => [card.name, card]));
  const nodes: GraphNode[] = [];
  const edges: GraphEdge[] = [];
  const opened = new Set<string>();
  const add = (column: number, content: NodeContent, added?: boolean): GraphNode => {
    const node = { id: nodes.length, column, content, added };
    nodes.push(node);
    return node;
  };
  const addRole = (
    column: number,
    role: RoleSummary,
    part: RolePart,
    view?: AggregateView,
    added?: boolean,
  ): GraphNode => {
    const { selectors = [], inCycle } = view ?? {};
    const ports = selectors
      .slice(0, MAX_SELECTORS)
      .map(({ requirements, feeders }) => ({ requirements, empty: feeders.length === 0 }));
    if (view) opened.add(role.name);
    const hiddenPorts = selectors.length - ports.length;
    return add(column, { type: "role", role, ports, hiddenPorts, part, inCycle }, added);
  };

  const rootView = aggregation.role.aggregated ? views.get(aggregation.role.name) : undefined;
  const root = addRole(0, aggregation.role, "root", rootView);
  let level = rootView ? [{ node: root, view: rootView }] : [];
  let column = 0;
  while (level.length > 0) {
    column--;
    const ports = level.flatMap(({ node, view }) =>
      view.selectors.slice(0, MAX_SELECTORS).map((selector, port) => ({ node, view, selector, port })),
    );
    const quotas = shareOut(ports.map(({ selector }) => selector.feeders.length));
    level = [];
    for (const [index, { node: to, view, selector, port }] of ports.entries()) {
      const feeders = selector.feeders.flatMap((name) => cards.get(name) ?? []);
      const quota = quotas[index] ?? 0;
      const added = new Set(selector.added);
      // Where some must fold, the new ones and those that give the most stay.
      const ranked = feeders.toSorted(
        (a, b) =>
          Number(b.aggregated) - Number(a.aggregated) ||
          Number(added.has(b.name)) - Number(added.has(a.name)) ||
          (a.aggregated || feeders.length > quota ? b.ruleCount - a.ruleCount : 0),
      );
      const shown = ranked.length > quota ? ranked.slice(0, Math.min(quota - 1, 6)) : ranked;
      for (const role of shown) {
        const opens = -column <= MAX_NESTING && level.length === 0 && !opened.has(role.name);
        const nested = opens ? views.get(role.name) : undefined;
        const from = addRole(column, role, "feeder", nested, added.has(role.name));
        edges.push({ from, to, port });
        if (nested) level.push({ node: from, view: nested });
      }
      const feed = (content: NodeContent, dashed: boolean): unknown =>
        edges.push({ from: add(column, content), to, port, dashed });
      const fold = (folded: readonly { name: string }[], nouns: [string, string], dashed: boolean): void => {
        const [names, label] = [folded.map(({ name }) => name), count(folded.length, ...nouns)];
        if (names.length > 0) feed({ type: "fold", label, aggregate: view.name, selector: port, names }, dashed);
      };
      for (const name of selector.removed?.slice(0, ROWS_PER_COLUMN / 2) ?? []) feed({ type: "removed", name }, true);
      fold(ranked.slice(shown.length), ["more feeder", "more feeders"], false);
      for (const { name, reason } of selector.nearMisses.slice(0, MAX_MISSES)) {
        const role = cards.get(name);
        if (role) feed({ type: "miss", role, reason, aggregate: view.name }, true);
      }
      fold(selector.nearMisses.slice(MAX_MISSES), ["more near miss", "more near misses"], true);
    }
  }

  const leftmost = Math.min(...nodes.map((node) => node.column));
  if (!withSubjects && leftmost < -1) return { nodes, edges };
  const placed = new Map([[aggregation.role.name, root]]);
  for (const fed of aggregation.feeds) {
    const from = placed.get(fed.via);
    const crowded = nodes.filter((node) => node.column === fed.depth).length >= ROWS_PER_COLUMN / 2;
    if (!from || crowded || fed.depth > Math.max(1, (withSubjects ? MAX_COLUMNS : 3) - 1 + leftmost)) continue;
    const to = addRole(fed.depth, fed, "fed");
    placed.set(fed.name, to);
    edges.push({ from, to });
  }

  const { items, total } = aggregation.bound;
  const shown = items.slice(0, Math.max(2, MAX_SUBJECTS - nodes.filter((node) => node.column === 1).length));
  const bind = (content: NodeContent): unknown => edges.push({ from: root, to: add(1, content) });
  for (const bound of shown) {
    const namespace = bound.clusterWide ? "" : bound.bindings[0]?.namespace;
    bind({ type: "subject", subject: bound.subject, scope: scopeOfBound(bound), namespace });
  }
  if (total > shown.length) bind({ type: "more-subjects", label: count(total - shown.length, "more subject") });
  if (total === 0 && aggregation.feeds.length === 0 && leftmost >= -1)
    edges.push({ from: root, to: add(1, { type: "nobody", label: nobodyBound(aggregation) }), dashed: true });
  return { nodes, edges };
}

/** Shares a column's rows among its selectors: the small ones get what they need, the others split the rest. */
function shareOut(needs: readonly number[]): number[] {
  const quotas = needs.map(() => 0);
  let rows = ROWS_PER_COLUMN;
  [...needs.entries()]
    .sort(([, a], [, b]) => a - b)
    .forEach(([index, need], done) => {
      quotas[index] = Math.min(need, Math.max(2, Math.floor(rows / (needs.length - done))));
      rows -= quotas[index];
    });
  return quotas;
}
