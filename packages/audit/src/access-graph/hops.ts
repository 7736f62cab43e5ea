/** The part of the escalation graph that a picture is drawn from: the paths, and the other steps of expanded subjects. */
import { append, getOrCreate, keyOf, unique } from "@rolegraph/rbac";
import { type Edge, isSet, subjectAt, type Vertex } from "../escalations/vertex.ts";
import { edgesOf, type Path } from "../escalations/paths.ts";
import { HeldCapability } from "../risks/held-capability.ts";
import { keyOfTarget } from "../risks/risk-rule.ts";

/** The steps out of one subject that expanding it adds. */
const OTHER_STEPS = 8;

/** One step from a subject or role to the next. A set of accounts in between is left at once, for one of its members. */
export interface Hop {
  readonly from: Vertex;
  readonly to: Vertex;
  readonly edges: readonly Edge[];
  readonly capability: HeldCapability | undefined;
}

export interface Selection {
  readonly goals: ReadonlySet<Vertex>;
  readonly into: ReadonlyMap<Vertex, readonly Hop[]>;
  /** How many of the paths start at each vertex or pass it. */
  readonly weights: ReadonlyMap<Vertex, number>;
  /** These are drawn whatever the room, and never folded. */
  readonly pinned: ReadonlySet<Vertex>;
}

export function idOfVertex(vertex: Vertex): string {
  const [subject, { target }] = [subjectAt(vertex), vertex];
  return subject ? keyOf(subject) : target ? keyOfTarget(target) : "";
}

function hopsAlong(edges: readonly Edge[]): Hop[] {
  return edges.flatMap((edge, index) => {
    const next = isSet(edge.to) ? edges[index + 1] : undefined;
    return isSet(edge.from)
      ? []
      : { from: edge.from, to: (next ?? edge).to, edges: next ? [edge, next] : [edge], capability: edge.capability };
  });
}

/** `isWanted` tells the steps into an expanded subject that are worth a look. */
export function selectHops(
  paths: readonly Path[],
  expanded: ReadonlySet<string>,
  isWanted: (capability: HeldCapability) => boolean,
): Selection {
  const [into, weights] = [new Map<Vertex, Hop[]>(), new Map<Vertex, number>()];
  const [goals, pinned, seen] = [new Set<Vertex>(), new Set<Vertex>(), new Map<Edge, Vertex[]>()];
  const add = (edges: readonly Edge[], pin: boolean): void => {
    for (const hop of hopsAlong(edges)) {
      if (pin) pinned.add(hop.from);
      const known = getOrCreate(seen, hop.edges[0] as Edge, () => []);
      if (!known.includes(hop.to) && known.push(hop.to)) append(into, hop.to, hop);
    }
  };
  for (const path of paths) {
    const edges = edgesOf(path);
    add(edges, path.start.identity !== undefined);
    for (const { from } of edges) weights.set(from, (weights.get(from) ?? 0) + 1);
    goals.add(edges.at(-1)?.to ?? path.start);
  }
  const allWays = unique(paths.map(({ ways }) => ways));
  for (const vertex of expanded.size > 0 ? unique(allWays.flatMap((ways) => [...ways.keys()])) : []) {
    if (!subjectAt(vertex) || !expanded.has(idOfVertex(vertex))) continue;
    for (const ways of allWays) {
      const onward = (edge: Edge): Edge[] => [edge, ...edgesOf({ start: edge.to, ways })];
      // A way that comes back through the subject is none of its own.
      const others = vertex.out
        .filter(({ to }) => ways.has(to))
        .map(onward)
        .filter((way) => !way.some(({ to }) => to === vertex));
      for (const way of [edgesOf({ start: vertex, ways }), ...others.slice(0, OTHER_STEPS)]) add(way, true);
    }
    for (const last of vertex.into)
      for (const way of isSet(last.from) ? last.from.into.map((edge) => [edge, last]) : [[last]])
        if (way[0]?.capability && way[0].from !== vertex && isWanted(way[0].capability)) add(way, false);
  }
  return { goals, into, weights, pinned };
}
