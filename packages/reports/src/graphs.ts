/** A role's graph, or the access graph, as text for other tools. Nodes get numbers, so a name is only ever a label. */
import type { Aggregation, AnswerOf, ItemOf } from "@rolegraph/questions";
import { count, formatRef, partialWarning, qualifiedName, unique } from "@rolegraph/rbac";

interface Diagram {
  readonly labels: readonly string[];
  readonly edges: readonly Edge[];
}

type Edge = Readonly<{ from: number; to: number; label: string; dashed?: boolean }>;

export function scopeOfBound({ clusterWide, bindingCount, bindings }: ItemOf<"role-subjects">): string {
  if (clusterWide) return "cluster-wide";
  const namespaces = unique(bindings.flatMap(({ namespace }) => namespace ?? []));
  return `in ${namespaces.join(", ")}${bindingCount > bindings.length ? ` and by ${count(bindingCount - bindings.length, "more binding")}` : ""}`;
}

/** Nothing is folded but the subjects, of which the answer holds only the first. */
function diagramOfRole(aggregation: Aggregation): Diagram {
  const { role, aggregates, feeds, bound } = aggregation;
  const ids = new Map([[role.name, 0]]);
  const labels = [qualifiedName(role)];
  const edges: Edge[] = [];
  const idOf = (name: string): number => ids.get(name) ?? (ids.set(name, labels.length), labels.push(name) - 1);
  for (const { name, selectors } of aggregates) {
    for (const { requirements, feeders, nearMisses } of selectors) {
      const label = requirements.join(" and ") || "every ClusterRole";
      for (const feeder of feeders) edges.push({ from: idOf(feeder), to: idOf(name), label });
      if (feeders.length === 0)
        edges.push({ from: labels.push("no ClusterRole matches") - 1, to: idOf(name), label, dashed: true });
      for (const miss of nearMisses)
        edges.push({ from: idOf(miss.name), to: idOf(name), label: `near miss: ${miss.reason}`, dashed: true });
    }
  }
  for (const { name, via } of feeds) edges.push({ from: idOf(via), to: idOf(name), label: "feeds" });
  const more = bound.total - bound.items.length;
  const bind = (end: string, label: string): unknown => edges.push({ from: 0, to: labels.push(end) - 1, label });
  for (const each of bound.items) bind(formatRef(each.subject), `bound ${scopeOfBound(each)}`);
  if (more > 0) bind(count(more, "more subject"), "bound to");
  return { labels, edges };
}

function diagramOfAccess({ nodes, edges }: AnswerOf<"access-graph">): Diagram {
  const ids = new Map(nodes.map(({ id }, index) => [id, index]));
  return {
    labels: nodes.map(
      ({ label, detail, hidden }) => `${label} (${detail}${hidden ? `, ${hidden} more not drawn` : ""})`,
    ),
    edges: edges.map(({ from, to, label, step }) => ({
      from: ids.get(from) ?? 0,
      to: ids.get(to) ?? 0,
      label,
      dashed: step?.condition !== undefined,
    })),
  };
}

type Graph = Aggregation | AnswerOf<"access-graph">;

function diagramOf(graph: Graph): Diagram {
  const { labels, edges } = "nodes" in graph ? diagramOfAccess(graph) : diagramOfRole(graph);
  // The warning is a node, since a comment would not show in the picture.
  const warning = partialWarning(graph);
  return { labels: warning ? [...labels, warning] : labels, edges };
}

export function toDot(graph: Graph): string {
  const { labels, edges } = diagramOf(graph);
  // Graphviz reads entities and backslashes even in a quoted label.
  const quote = (text: string): string =>
    `"${text
      .replace(/[\\"]/g, "\\$&")
      .replaceAll("&", "&amp;")
      .replace(/\p{Cc}/gu, " ")}"`;
  const lines = [
    "rankdir=LR;",
    "node [shape=box, style=rounded];",
    ...labels.map((label, id) => `n${id} [label=${quote(label)}${id === 0 ? ", penwidth=2" : ""}];`),
    ...edges.map(
      ({ from, to, label, dashed }) => `n${from} -> n${to} [label=${quote(label)}${dashed ? ", style=dashed" : ""}];`,
    ),
  ];
  return `digraph {\n${lines.map((line) => `  ${line}\n`).join("")}}\n`;
}

export function toMermaid(graph: Graph): string {
  const { labels, edges } = diagramOf(graph);
  // Mermaid reads HTML, Markdown, `fa:` icons and its own directives in a label, so all that is not plain is an entity.
  const quote = (text: string): string =>
    `"${text.replace(/[^A-Za-z0-9 ,./=-]/gu, (char) => `#${char.codePointAt(0) ?? 32};`)}"`;
  const lines = [
    ...labels.map((label, id) => `n${id}[${quote(label)}]`),
    ...edges.map(({ from, to, label, dashed }) => `n${from} ${dashed ? "-.->" : "-->"}|${quote(label)}| n${to}`),
  ];
  return `flowchart LR\n${lines.map((line) => `  ${line}\n`).join("")}`;
}
