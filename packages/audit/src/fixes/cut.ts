/** Which edges of the escalation graph to cut, so that the most harmful edit on each way is as harmless as can be. */
import type { Edge, Vertex } from "../escalations/vertex.ts";

function reaching(ends: readonly Vertex[], isUsable: (edge: Edge) => boolean): Set<Vertex> {
  const found = new Set(ends);
  for (const { into } of found)
    for (const edge of into) if (!found.has(edge.from) && isUsable(edge)) found.add(edge.from);
  return found;
}

/**
 * Adds to `cut` edges without which no start reaches an end, but for the starts that have a way which cannot be cut.
 * From the most harmful cost down: an edge of a cost is cut only on the ways that have no cheaper edge, and there as
 * near to the end as can be, where most ways share it.
 */
export function cutWays(
  starts: readonly Vertex[],
  ends: readonly Vertex[],
  costOfEdge: (edge: Edge) => number,
  cut: Set<Edge>,
): void {
  const costs = new Map<Edge, number>();
  const costOf = (edge: Edge): number => {
    let cost = cut.has(edge) ? -1 : costs.get(edge);
    if (cost === undefined) costs.set(edge, (cost = costOfEdge(edge)));
    return cost;
  };
  const stuck = reaching(ends, (edge) => costOf(edge) === Infinity);
  const open = starts.filter((each) => !stuck.has(each));
  if (open.length === 0) return;
  const leading = reaching(ends, (edge) => costOf(edge) >= 0);
  for (const { into } of leading) into.forEach(costOf);
  const levels = [...new Set(costs.values())].filter((cost) => cost < Infinity).sort((a, b) => b - a);
  for (const level of levels) {
    const near = reaching(ends, (edge) => costOf(edge) > level);
    const far = new Set(open);
    for (const { out } of far)
      for (const edge of out) if (leading.has(edge.to) && !near.has(edge.to) && costOf(edge) >= level) far.add(edge.to);
    for (const { into } of near)
      for (const edge of into) if (far.has(edge.from) && costOf(edge) === level) cut.add(edge);
  }
}
