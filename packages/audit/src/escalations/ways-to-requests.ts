/** The ways by which subjects can come to make a request that no rule allows them yet. */
import {
  append,
  type BindingsByScope,
  EVERYTHING,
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
import { ADMIN, toTarget } from "../risks/risk-rule.ts";
import { enterPods } from "../risks/rules/enter-pods.ts";
import { runPods } from "../risks/rules/run-pods.ts";
import { EVERY_NAMESPACE } from "../risks/scoped-permissions.ts";
import { type Edge, OUTSIDE, shortestWaysTo, type Vertex } from "./graph.ts";
import { describeSteps, edgesOf, type PathStep } from "./paths.ts";

/** What a pod is handed without any permission of its own. */
const MOUNTED = new Map(Object.entries({ secrets: "Secret", configmaps: "ConfigMap" }));

export interface WaysToRequests {
  /** The edges out of a vertex that lead to the goal, the first of a shortest way first. */
  firstSteps(start: Vertex): Edge[];
  /** The way that begins with this edge, and the request at its end. */
  follow(first: Edge): { steps: PathStep[]; goal: Request };
  /** The vertices that have a way. */
  readonly reached: Iterable<Vertex>;
}

/** An edge into the goal, with the rule that allows the request and where the rule counts. */
interface LastEdge extends Edge {
  readonly rule?: PolicyRule;
  readonly namespace?: string;
}

/** The kinds in the set that a pod can mount. */
export function mountableIn(set: RequestSet): { rule: PolicyRule; kind: string }[] {
  const rules = [...MOUNTED].map(([resource, kind]) => ({
    rule: { apiGroups: [""], resources: [resource], verbs: ["get", "list", "watch"] },
    kind,
  }));
  return rules.filter(({ rule }) => set.isMetBy(rule, undefined));
}

/** What the vertices of a complete graph hold, by scope, so that each set of requests looks only at its own scopes. */
export interface VertexIndex {
  readonly admin: Vertex | undefined;
  /** Those who hold a role through one binding: a subject, or all who are in an implicit group. */
  readonly roles: ReadonlyMap<
    string | undefined,
    readonly { readonly role: Role; readonly vertices: readonly Vertex[] }[]
  >;
  readonly podSteps: ReadonlyMap<
    string | undefined,
    readonly { readonly vertex: Vertex; readonly capability: HeldCapability }[]
  >;
}

export function vertexIndexOf(index: CapabilityIndex, vertices: Iterable<Vertex>): VertexIndex {
  const roles = new Map<string | undefined, { role: Role; vertices: Vertex[] }[]>();
  const podSteps = new Map<string | undefined, { vertex: Vertex; capability: HeldCapability }[]>();
  const sharing = new Map<BindingsByScope, Vertex[]>();
  let admin: Vertex | undefined;
  for (const vertex of vertices) {
    const { target, capabilities = [] } = vertex;
    if (target?.type === "target" && target.name === ADMIN) admin = vertex;
    else if (target?.type === "role") append(roles, target.namespace, { role: target.role, vertices: [vertex] });
    else if (target?.type === "subject")
      for (const scopes of index.heldBy(target.subject)) append(sharing, scopes, vertex);
    for (const capability of capabilities)
      if (capability.riskRule === runPods || capability.riskRule === enterPods)
        append(podSteps, capability.confinedTo, { vertex, capability });
  }
  for (const [scopes, holders] of sharing)
    for (const [scope, held] of scopes)
      for (const { role } of held) if (role) append(roles, scope, { role, vertices: holders });
  return { admin, roles, podSteps };
}

/** Ways end only at the vertices in `vertexIndex`. With `among`, they also pass through no others. */
export function waysToRequests(
  policy: Policy,
  set: RequestSet,
  vertexIndex: VertexIndex,
  among?: ReadonlySet<Vertex>,
): WaysToRequests {
  const [mounted] = mountableIn(set);
  const goal: Vertex = {
    target: toTarget(mounted ? `any ${mounted.kind} that a pod mounts` : "the request"),
    id: OUTSIDE,
    into: [],
    out: [],
  };
  const lastEdges = new Map<Vertex, Edge[]>();
  const end = (
    from: Vertex,
    rule: PolicyRule | undefined,
    namespace: string | undefined,
    capability?: HeldCapability,
  ): void => {
    const edge: LastEdge = { from, to: goal, capability, rule, namespace };
    goal.into.push(edge);
    if (capability) append(lastEdges, from, edge);
  };

  const within = rulesWithin(policy, set);
  const [anyNamespace = "default"] = set.namespaces();
  const running = (namespace: string | undefined): string | undefined =>
    namespace === undefined
      ? [...workloadsByNamespace(policy).keys()].find((each) => set.hasNamespace(each))
      : workloadsByNamespace(policy).has(namespace)
        ? namespace
        : undefined;
  if (vertexIndex.admin) end(vertexIndex.admin, undefined, undefined);

  for (const scope of [...set.scopes(), EVERY_NAMESPACE]) {
    const namespace = scope === EVERY_NAMESPACE ? anyNamespace : scope;
    for (const { role, vertices } of vertexIndex.roles.get(scope) ?? []) {
      const rule =
        role.kind === "Role"
          ? role.rules.find((each) => set.isMetBy(each, namespace))
          : within(role, namespace)[0]?.rule;
      if (!rule) continue;
      for (const vertex of vertices) end(vertex, rule, namespace);
    }
    if (!mounted) continue;
    for (const { vertex, capability } of vertexIndex.podSteps.get(scope) ?? []) {
      const where = capability.riskRule === runPods ? (scope ?? anyNamespace) : running(scope);
      if (where !== undefined) end(vertex, mounted.rule, where, capability);
    }
  }

  const ways = shortestWaysTo(goal, among && (({ from }) => among.has(from)));
  return {
    reached: ways.keys(),
    firstSteps(start) {
      const shortest = ways.get(start);
      const all = [...(lastEdges.get(start) ?? []), ...start.out.filter(({ to }) => ways.has(to))];
      return shortest && all.length > 1 && all.includes(shortest)
        ? [shortest, ...all.filter((edge) => edge !== shortest)]
        : all;
    },
    follow(first) {
      const edges = [first, ...edgesOf({ start: first.to, ways })];
      const last: LastEdge = edges.at(-1) ?? first;
      const { rule, namespace } = last;
      const [request] = (rule ? [rule] : EVERYTHING).flatMap(
        (each) => (set.allowedBy(each, namespace).next().value as Request | undefined) ?? [],
      );
      if (!request) throw new Error("A way ends in no request.");
      const steps = describeSteps(policy, last.capability ? edges : edges.slice(0, -1));
      const isEntered = last.capability?.riskRule === enterPods;
      const withCondition = (step: PathStep): PathStep => ({
        ...step,
        condition: [step.condition, `A pod there mounts the ${mounted?.kind ?? ""}.`].join(" ").trim(),
      });
      return {
        steps: steps.map((step, index) => (isEntered && index === steps.length - 1 ? withCondition(step) : step)),
        goal: request,
      };
    },
  };
}
