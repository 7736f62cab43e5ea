interface Visit<Node> {
  readonly node: Node;
  readonly order: number;
  readonly successors: Iterator<Node>;
  lowest: number;
  placed: boolean;
}

/**
 * The strongly connected components of a graph, each after all that it points at (Tarjan's algorithm).
 * It keeps its own stack, since aggregation may nest deeper than the call stack.
 */
export function stronglyConnectedComponents<Node>(
  nodes: Iterable<Node>,
  successorsOf: (node: Node) => Iterable<Node>,
): Node[][] {
  const visits = new Map<Node, Visit<Node>>();
  const path: Visit<Node>[] = [];
  const unplaced: Visit<Node>[] = [];
  const found: Node[][] = [];

  const enter = (node: Node): void => {
    const order = visits.size;
    const visit = { node, order, lowest: order, placed: false, successors: successorsOf(node)[Symbol.iterator]() };
    visits.set(node, visit);
    path.push(visit);
    unplaced.push(visit);
  };

  for (const root of nodes) {
    if (!visits.has(root)) enter(root);
    for (let visit = path.at(-1); visit; visit = path.at(-1)) {
      const next = visit.successors.next();
      if (!next.done) {
        const seen = visits.get(next.value);
        if (!seen) enter(next.value);
        else if (!seen.placed) visit.lowest = Math.min(visit.lowest, seen.order);
        continue;
      }
      path.pop();
      const parent = path.at(-1);
      if (parent) parent.lowest = Math.min(parent.lowest, visit.lowest);
      if (visit.lowest !== visit.order) continue;
      const members = unplaced.splice(unplaced.lastIndexOf(visit));
      for (const member of members) member.placed = true;
      found.push(members.map((member) => member.node));
    }
  }
  return found;
}
