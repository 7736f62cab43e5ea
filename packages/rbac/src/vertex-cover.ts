/**
 * The fewest vertices that touch every edge of a bipartite graph, by Kőnig's theorem. `edges` has the right ends of each left
 * vertex. Of equally small covers, this is the one with the most left vertices.
 */
export function smallestCover<Left, Right>(
  edges: ReadonlyMap<Left, readonly Right[]>,
): { left: Left[]; right: Right[] } {
  const [leftOf, rightOf] = [new Map<Right, Left>(), new Map<Left, Right>()];
  /** What unsuccessful searches reached. No later search can succeed through it. */
  const [stuckLeft, stuckRight] = [new Set<Left>(), new Set<Right>()];

  const match = (start: Left): void => {
    const [queue, reachedFrom] = [[start], new Map<Right, Left>()];
    for (const left of queue) {
      for (const right of edges.get(left) ?? []) {
        if (reachedFrom.has(right) || stuckRight.has(right)) continue;
        reachedFrom.set(right, left);
        const partner = leftOf.get(right);
        if (partner === undefined) return augment(right, reachedFrom);
        queue.push(partner);
      }
    }
    for (const left of queue) stuckLeft.add(left);
    for (const right of reachedFrom.keys()) stuckRight.add(right);
  };
  const augment = (free: Right, reachedFrom: ReadonlyMap<Right, Left>): void => {
    for (let right: Right | undefined = free; right !== undefined;) {
      const left = reachedFrom.get(right) as Left;
      const previous = rightOf.get(left);
      leftOf.set(right, left);
      rightOf.set(left, right);
      right = previous;
    }
  };

  for (const left of edges.keys()) match(left);
  return { left: [...edges.keys()].filter((left) => !stuckLeft.has(left)), right: [...stuckRight] };
}
