import type { Aggregation, AnswerOf, RoleSummary } from "@rolegraph/questions";
import { count, formatRef, formatRule, qualifiedName, RULE_STATUS_NOTES } from "@rolegraph/rbac";
import { type Line, table, tone } from "./lines.ts";

/** Deeper levels are not drawn: their indentation would outgrow any terminal. */
const MAX_DEPTH = 20;

/** An aggregate is opened once. Where it comes up again, it is only named. */
function treeLines({ role, aggregates, items }: Aggregation, opened: Set<string>): Line[] {
  const views = new Map(aggregates.map((view) => [view.name, view]));
  const cards = new Map(items.map((card) => [card.name, card]));
  const lines: Line[] = [];
  const branch = (last: boolean): [string, string] => (last ? ["└─ ", "   "] : ["├─ ", "│  "]);

  const draw = (card: RoleSummary, lead: string, indent: string, depth: number): void => {
    const view = card.aggregated ? views.get(card.name) : undefined;
    const closed = view && (opened.has(card.name) ? "shown above" : depth > MAX_DEPTH ? "nested further" : undefined);
    const remarks = [count(card.ruleCount, "rule"), view?.inCycle ? "in a cycle" : undefined, closed].filter(Boolean);
    lines.push([lead, depth === 0 ? tone("bold", formatRef(card)) : card.name, tone("dim", `  ${remarks.join(", ")}`)]);
    if (!view || closed) return;
    opened.add(card.name);
    view.selectors.forEach(({ requirements, feeders, nearMisses }, index) => {
      const [fork, below] = branch(index === view.selectors.length - 1);
      const label = requirements.join(", ") || "every ClusterRole";
      lines.push([indent + fork, tone("dim", `selects ${label}${feeders.length === 0 ? " (no match)" : ""}`)]);
      feeders.forEach((name, at) => {
        const [twig, deeper] = branch(at === feeders.length + nearMisses.length - 1);
        const feeder = cards.get(name);
        if (feeder) draw(feeder, indent + below + twig, indent + below + deeper, depth + 1);
      });
      nearMisses.forEach(({ name, reason }, at) => {
        lines.push([
          indent + below + branch(at === nearMisses.length - 1)[0],
          tone("yellow", `not ${name}: ${reason}`),
        ]);
      });
    });
  };
  draw(role, "", "", 0);
  return lines;
}

export function roleLines(graph: Aggregation, { items }: AnswerOf<"role-rules">): Line[] {
  const rules = items.map(({ rule, origins }) => [
    formatRule(rule),
    origins
      .map(({ name, standing }) => (standing === "written" ? name : `${name} (${RULE_STATUS_NOTES[standing] ?? ""})`))
      .join(", "),
  ]);
  const feeds = graph.feeds.length > 0 ? [`Feeds ${graph.feeds.map(({ name }) => name).join(", ")}`] : [];
  return [...treeLines(graph, new Set()), ...feeds, "", ...table(["RULE", "FROM"], rules)];
}

/** `graphs` are those of the aggregated roles, the outermost first. */
export function roleListLines(
  { items }: AnswerOf<"role-list">,
  graphs: readonly (readonly [string, () => Aggregation])[],
): Line[] {
  const opened = new Set<string>();
  const trees = graphs.flatMap(([name, graph]) => (opened.has(name) ? [] : [...treeLines(graph(), opened), ""]));
  const rows = items
    .filter(({ aggregated }) => !aggregated)
    .map((each) => [
      each.kind,
      qualifiedName(each),
      String(each.ruleCount),
      tone("dim", each.builtIn ? "built in" : ""),
    ]);
  return [...trees, ...table(["KIND", "NAME", "RULES", ""], rows)];
}

export function whyNotLines({ verdict, items }: AnswerOf<"why-not">): Line[] {
  return [
    verdict,
    ...items.flatMap(({ matches, requirements }, index) => [
      tone("bold", `Selector ${index + 1} ${matches ? "matches" : "does not match"}`),
      ...requirements.map(({ holds, text }) => tone(holds ? "green" : "red", `  The candidate ${text}`)),
    ]),
  ];
}
