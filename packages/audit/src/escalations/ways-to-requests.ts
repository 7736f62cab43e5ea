/** The ways by which subjects can come to make a request that no rule allows them yet. */
import {
  type AllowedSubject,
  append,
  EVERYTHING,
  identityOf,
  type Match,
  type Policy,
  type PolicyRule,
  type Request,
  RequestSet,
  rulesWithin,
} from "@rolegraph/rbac";
import { workloadsByNamespace } from "../accounts.ts";
import { isBroad } from "../default-policy.ts";
import { HeldCapability } from "../risks/capability-index.ts";
import { ADMIN, toTarget } from "../risks/risk-rule.ts";
import { enterPods } from "../risks/rules/enter-pods.ts";
import { runPods } from "../risks/rules/run-pods.ts";
import { EVERY_NAMESPACE } from "../risks/scoped-permissions.ts";
import { type Edge, EscalationGraph, shortestWaysTo, type Vertex } from "./graph.ts";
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

/** The kinds in the set that a pod can mount. */
export function mountableIn(set: RequestSet): { rule: PolicyRule; kind: string }[] {
  const rules = [...MOUNTED].map(([resource, kind]) => ({
    rule: { apiGroups: [""], resources: [resource], verbs: ["get", "list", "watch"] },
    kind,
  }));
  return rules.filter(({ rule }) => !set.allowedBy(rule, undefined).next().done);
}

/** `holders` may make a request of the set as they are. The graph must be complete. */
export function waysToRequests(
  policy: Policy,
  graph: EscalationGraph,
  set: RequestSet,
  holders: readonly AllowedSubject[],
): WaysToRequests {
  const [mounted] = mountableIn(set);
  const goal: Vertex = {
    target: toTarget(mounted ? `any ${mounted.kind} that a pod mounts` : "the request"),
    into: [],
    out: [],
  };
  /** For each last edge, the rule that allows the request, and where the rule counts. */
  const ends = new Map<Edge, readonly [PolicyRule | undefined, string | undefined]>();
  const lastEdges = new Map<Vertex, Edge[]>();
  const end = (
    from: Vertex | undefined,
    rule: PolicyRule | undefined,
    namespace: string | undefined,
    capability?: HeldCapability,
  ): void => {
    if (!from) return;
    const edge = { from, to: goal, capability };
    goal.into.push(edge);
    ends.set(edge, [rule, namespace]);
    if (capability) append(lastEdges, from, edge);
  };

  const broad = new Map<string, Match>();
  for (const {
    subject,
    matches: [match],
  } of holders) {
    if (match && subject.kind === "Group" && isBroad(subject)) broad.set(subject.name, match);
    end(graph.find(subject), match?.rules[0]?.rule, match?.holding.binding.namespace);
  }
  const within = rulesWithin(policy, set);
  const [anyNamespace = "default"] = set.namespaces();
  const running = (namespace: string | undefined): string | undefined =>
    namespace === undefined
      ? [...workloadsByNamespace(policy).keys()].find((each) => set.hasNamespace(each))
      : workloadsByNamespace(policy).has(namespace)
        ? namespace
        : undefined;
  for (const vertex of graph.vertices) {
    const { target } = vertex;
    if (target?.type === "target" && target.name === ADMIN) end(vertex, undefined, undefined);
    else if (target?.type === "role") {
      const namespace = target.namespace === EVERY_NAMESPACE ? anyNamespace : target.namespace;
      const [effective] = within(target.role, namespace);
      if (effective) end(vertex, effective.rule, namespace);
    } else if (target?.type === "subject" && broad.size > 0) {
      const [match] = identityOf(target.subject).groups.flatMap((group) => broad.get(group) ?? []);
      if (match) end(vertex, match.rules[0]?.rule, match.holding.binding.namespace);
    }
    if (!mounted) continue;
    for (const capability of vertex.capabilities ?? []) {
      if (capability.riskRule !== runPods && capability.riskRule !== enterPods) continue;
      const { confinedTo } = capability.scope;
      if (confinedTo !== undefined && !set.hasNamespace(confinedTo)) continue;
      const namespace = capability.riskRule === runPods ? (confinedTo ?? anyNamespace) : running(confinedTo);
      if (namespace !== undefined) end(vertex, mounted.rule, namespace, capability);
    }
  }

  const ways = shortestWaysTo(goal);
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
      const last = edges.at(-1) ?? first;
      const [rule, namespace] = ends.get(last) ?? [];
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
