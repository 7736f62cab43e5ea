/** The ways by which subjects can come to make a request that no rule allows them yet. */
import {
  append,
  type BindingsByScope,
  EVERYTHING,
  memoize,
  type Policy,
  type PolicyRule,
  type Request,
  RequestSet,
  type Role,
  rulesWithin,
} from "@rolegraph/rbac";
import { workloadsByNamespace } from "../accounts.ts";
import type { CapabilityIndex } from "../risks/capability-index.ts";
import { HeldCapability } from "../risks/held-capability.ts";
import { ADMIN, type Allowance, toTarget } from "../risks/risk-rule.ts";
import { EVERY_NAMESPACE } from "../risks/scoped-permissions.ts";
import { shortestWaysTo } from "./graph.ts";
import { type Edge, OUTSIDE, type Vertex } from "./vertex.ts";
import { describeSteps, edgesOf, type PathStep } from "./paths.ts";

export interface WaysToRequests {
  /** The edges out of a vertex that lead to the goal, the first of a shortest way first. */
  firstSteps(start: Vertex): Edge[];
  /** Those of them that lead to a request in a namespace for which `counts`. Undefined is the cluster scope, or every namespace. */
  firstStepsTo(start: Vertex, counts: (namespace: string | undefined) => boolean): Edge[];
  /** The way that begins with this edge, and the request at its end. */
  follow(first: Edge): { steps: PathStep[]; goal: Request };
  /** The edges of the ways that begin with these. Ways that meet are followed once. */
  edgesAlong(firsts: Iterable<Edge>): Iterable<Edge>;
  /** The vertices that have a way. */
  readonly reached: Iterable<Vertex>;
  /** Its edges are not among those of the vertices that they come from. */
  readonly goal: Vertex;
}

/** An edge into the goal, with the rule that allows the request and where the rule counts. */
interface LastEdge extends Edge {
  readonly rule?: PolicyRule;
  readonly namespace?: string;
  /** It allows the request in every namespace, of which `namespace` is one. */
  readonly isWide?: boolean;
  readonly allowance?: Allowance;
}

/** The first edge of a way that need not be the shortest. */
interface RoutedEdge extends Edge {
  readonly route?: readonly Edge[];
}

/** What the vertices of a complete graph hold, by scope, so that each set of requests looks only at its own scopes. */
export interface VertexIndex {
  readonly admin: Vertex | undefined;
  /** Those who hold a role through one binding: a subject, or all who are in an implicit group. */
  readonly roles: ReadonlyMap<
    string | undefined,
    readonly { readonly role: Role; readonly vertices: readonly Vertex[] }[]
  >;
  /** The steps that get the result of some requests by themselves. */
  readonly allowing: ReadonlyMap<
    string | undefined,
    readonly { readonly vertex: Vertex; readonly capability: HeldCapability }[]
  >;
}

export function vertexIndexOf(index: CapabilityIndex, vertices: Iterable<Vertex>): VertexIndex {
  const roles = new Map<string | undefined, { role: Role; vertices: Vertex[] }[]>();
  const allowing = new Map<string | undefined, { vertex: Vertex; capability: HeldCapability }[]>();
  const sharing = new Map<BindingsByScope, Vertex[]>();
  let admin: Vertex | undefined;
  for (const vertex of vertices) {
    const { target, capabilities = [] } = vertex;
    if (vertex.isCopy) continue;
    if (target?.type === "target" && target.name === ADMIN) admin = vertex;
    else if (target?.type === "role") append(roles, target.namespace, { role: target.role, vertices: [vertex] });
    else if (target?.type === "subject")
      for (const scopes of index.indexFor(target).heldBy(target.subject)) append(sharing, scopes, vertex);
    for (const capability of capabilities)
      if (capability.outline.allows)
        for (const scope of capability.outline.within ?? [capability.confinedTo])
          append(allowing, scope, { vertex, capability });
  }
  for (const [scopes, holders] of sharing)
    for (const [scope, held] of scopes)
      for (const { role } of held) if (role) append(roles, scope, { role, vertices: holders });
  return { admin, roles, allowing };
}

/** Ways end only at the vertices in `vertexIndex`. With `among`, they also pass through no others. */
export function waysToRequests(
  policy: Policy,
  set: RequestSet,
  vertexIndex: VertexIndex,
  among?: ReadonlySet<Vertex>,
): WaysToRequests {
  const goal: Vertex = { target: toTarget("the request"), id: OUTSIDE, into: [], out: [] };
  const lastEdges = new Map<Vertex, LastEdge[]>();
  const end = (edge: LastEdge): void => {
    goal.into.push(edge);
    append(lastEdges, edge.from, edge);
  };

  const within = rulesWithin(policy, set);
  const [anyNamespace = "default"] = set.namespaces();
  const running = (namespace: string | undefined): string | undefined =>
    namespace === undefined
      ? [...workloadsByNamespace(policy).keys()].find((each) => set.hasNamespace(each))
      : workloadsByNamespace(policy).has(namespace)
        ? namespace
        : undefined;
  if (vertexIndex.admin) end({ from: vertexIndex.admin, to: goal, isWide: true });
  const allowanceAmong = memoize((allows: readonly Allowance[]) =>
    allows.find(({ rule }) => set.isMetBy(rule, undefined)),
  );

  for (const scope of [...set.scopes(), EVERY_NAMESPACE]) {
    const namespace = scope === EVERY_NAMESPACE ? anyNamespace : scope;
    const isWide = scope === undefined || scope === EVERY_NAMESPACE;
    for (const { role, vertices } of vertexIndex.roles.get(scope) ?? []) {
      const rule =
        role.kind === "Role"
          ? role.rules.find((each) => set.isMetBy(each, namespace))
          : within(role, namespace)[0]?.rule;
      if (!rule) continue;
      for (const vertex of vertices) end({ from: vertex, to: goal, rule, namespace, isWide });
    }
    for (const { vertex, capability } of vertexIndex.allowing.get(scope) ?? []) {
      const allowance = capability.outline.allows && allowanceAmong(capability.outline.allows);
      const where = allowance && (allowance.needsPod ? running(scope) : (scope ?? anyNamespace));
      if (allowance && where !== undefined)
        end({ from: vertex, to: goal, capability, rule: allowance.rule, namespace: where, isWide, allowance });
    }
  }

  const ways = shortestWaysTo(goal, among && (({ from }) => among.has(from)));
  const firstSteps = (start: Vertex): Edge[] => {
    const shortest = ways.get(start);
    const all = [
      ...(lastEdges.get(start) ?? []).filter(({ capability }) => capability),
      ...start.out.filter(({ to }) => ways.has(to)),
    ];
    return shortest && all.length > 1 && all.includes(shortest)
      ? [shortest, ...all.filter((edge) => edge !== shortest)]
      : all;
  };

  /** The edge, with a namespace that counts. */
  const counted = (edge: LastEdge, counts: (namespace: string | undefined) => boolean): LastEdge | undefined => {
    if (!edge.isWide) return counts(edge.namespace) ? edge : undefined;
    if (edge.namespace === undefined && counts(undefined)) return edge;
    for (const namespace of set.allNamespaces())
      if (counts(namespace) && (!edge.allowance?.needsPod || running(namespace) !== undefined))
        return { ...edge, namespace };
    return undefined;
  };
  const routeFrom = (first: Edge, counts: (namespace: string | undefined) => boolean): Edge[] | undefined => {
    if (first.to === goal) return [counted(first, counts) ?? []].flat();
    const cameBy = new Map([[first.to, first]]);
    const routeTo = (edge: Edge): Edge[] =>
      edge === first ? [edge] : [...routeTo(cameBy.get(edge.from) ?? first), edge];
    for (const [vertex, by] of cameBy) {
      for (const each of lastEdges.get(vertex) ?? []) {
        const last = counted(each, counts);
        if (last) return [...routeTo(by), last];
      }
      for (const edge of vertex.out)
        if (edge.to !== first.from && ways.has(edge.to) && !cameBy.has(edge.to)) cameBy.set(edge.to, edge);
    }
    return undefined;
  };

  return {
    goal,
    reached: ways.keys(),
    firstSteps,
    firstStepsTo: (start, counts) =>
      firstSteps(start).flatMap((edge): RoutedEdge | [] => {
        const route = routeFrom(edge, counts);
        return route?.length ? { ...edge, route } : [];
      }),
    *edgesAlong(firsts: Iterable<RoutedEdge>) {
      const left = new Set<Vertex>();
      for (const first of firsts) {
        if (first.route) yield* first.route;
        else
          for (let edge: Edge | undefined = first; edge; edge = ways.get(edge.to)) {
            yield edge;
            if (left.has(edge.to)) break;
            left.add(edge.to);
          }
      }
    },
    follow(first: RoutedEdge) {
      const edges = first.route ?? [first, ...edgesOf({ start: first.to, ways })];
      const { rule, namespace, allowance }: LastEdge = edges.at(-1) ?? first;
      const [request] = (rule ? [rule] : EVERYTHING).flatMap(
        (each) => (set.allowedBy(each, namespace).next().value as Request | undefined) ?? [],
      );
      if (!request) throw new Error("A way ends in no request.");
      const steps = describeSteps(policy, allowance ? edges : edges.slice(0, -1));
      const last = allowance && steps.pop();
      const condition = [last?.condition, allowance?.condition].filter(Boolean).join(" ") || undefined;
      return { steps: last ? [...steps, { ...last, gives: allowance.gives, condition }] : steps, goal: request };
    },
  };
}
