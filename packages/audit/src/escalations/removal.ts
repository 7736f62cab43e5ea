/** Takes a binding or a rule out of the policy, and finds who still has a way. */
import {
  append,
  type Binding,
  getOrCreate,
  identityOf,
  memoize,
  type Origin,
  Policy,
  type Role,
  unfreezeAggregates,
  unique,
} from "@rolegraph/rbac";
import { isBroad } from "../default-policy.ts";
import { CapabilityIndex } from "../risks/capability-index.ts";
import type { HeldCapability } from "../risks/held-capability.ts";
import { keyOfTarget } from "../risks/risk-rule.ts";
import type { StepTarget } from "../risks/step-target.ts";
import { EscalationGraph, targetsOf } from "./graph.ts";
import { type Edge, OUTSIDE, type Vertex } from "./vertex.ts";

/** A binding, or the rule at `index` of a role. */
export type Removable = Binding | Origin;

export function isBinding(removable: Removable): removable is Binding {
  return "roleRef" in removable;
}

function withoutRule({ role, index }: Origin): Role {
  const rules = role.rules.toSpliced(index, 1);
  return {
    ...role,
    rules,
    ruleLines: role.ruleLines?.toSpliced(index, 1),
    emptyRulesList: rules.length === 0 || undefined,
  };
}

const unfrozen = memoize((policy: Policy) => unfreezeAggregates(policy.snapshot));

function policyWithout(policy: Policy, removed: Removable): Policy {
  const { snapshot } = policy;
  if (isBinding(removed))
    return new Policy({ ...snapshot, bindings: snapshot.bindings.filter((each) => each !== removed) }, policy);
  return new Policy(
    { ...snapshot, roles: unfrozen(policy).roles.map((role) => (role === removed.role ? withoutRule(removed) : role)) },
    policy,
  );
}

/** The vertices whose steps depend on roles and bindings that they do not hold, or that are no single subject. */
const alwaysAffected = memoize(({ vertices }: EscalationGraph) =>
  vertices.filter(
    ({ target, capabilities, isCopy }) =>
      !isCopy && (!target || target.type === "role" || capabilities?.some(({ outline }) => outline.restsOnOthers)),
  ),
);

function affectedBy(graph: EscalationGraph, removed: Removable): Vertex[] {
  const { policy } = graph;
  const bindings = isBinding(removed)
    ? [removed]
    : unique([removed.role, ...policy.graph.downstreamOf(removed.role).keys()]).flatMap((role) =>
        policy.bindingsTo(role),
      );
  const subjects = bindings.flatMap((binding) => binding.subjects);
  const broad = new Set(subjects.filter(isBroad).map(({ name }) => name));
  const isInBroad = ({ target, isCopy }: Vertex): boolean =>
    !isCopy && target?.type === "subject" && identityOf(target.subject).groups.some((group) => broad.has(group));
  return [
    ...alwaysAffected(graph),
    ...subjects.flatMap((subject) => graph.find({ type: "subject", subject }) ?? []),
    ...(broad.size > 0 ? graph.vertices.filter(isInBroad) : []),
  ];
}

/** A way that joins two identities is not worked out again. */
const isJoined = ({ to, joins }: Edge): boolean => to.isCopy === true || joins !== undefined;
const joinedEdgesOf = memoize(({ vertices }: EscalationGraph) =>
  vertices.some(({ isCopy }) => isCopy) ? vertices.flatMap(({ out }) => out.filter(isJoined)) : [],
);

/**
 * The vertices that reach one of `goals` once `removed` is gone. `wayOf` gives the first edge of a vertex's way now. A
 * removal opens no way, so only the vertices whose way passes one that it touches need a second look.
 */
export function reachingWithout(
  graph: EscalationGraph,
  goals: readonly Vertex[],
  wayOf: (vertex: Vertex) => Edge | undefined,
  removed: Removable,
  needsRemoved: (capability: HeldCapability) => boolean,
): Pick<ReadonlySet<Vertex>, "has"> {
  const capabilities = new CapabilityIndex(policyWithout(graph.policy, removed), graph.capabilities.riskRules);
  const isCut = (edge: Edge): boolean =>
    isJoined(edge) && edge.capability !== undefined && needsRemoved(edge.capability);
  const redone = new Set(affectedBy(graph, removed).filter(wayOf));
  const unsure = new Set([...redone, ...joinedEdgesOf(graph).flatMap((edge) => (isCut(edge) ? edge.from : []))]);
  for (const { into } of unsure) for (const edge of into) if (wayOf(edge.from) === edge) unsure.add(edge.from);
  for (const goal of goals) unsure.delete(goal);
  const [into, fresh] = [new Map<Vertex, Vertex[]>(), new Map<string, Vertex>()];
  // Losing cluster-admin lays bare the lesser steps, which may lead to vertices that the graph lacks.
  const vertexFor = (target: StepTarget): Vertex =>
    graph.find(target) ??
    getOrCreate(fresh, keyOfTarget(target), () => {
      const vertex = { id: OUTSIDE, target, into: [], out: [] };
      redone.add(vertex);
      unsure.add(vertex);
      return vertex;
    });
  const isSure = (vertex: Vertex): boolean =>
    !unsure.has(vertex) && (goals.includes(vertex) || wayOf(vertex) !== undefined);
  const reached = new Set<Vertex>();
  const follow = (from: Vertex, to: Vertex): void => {
    if (isSure(to)) reached.add(from);
    else append(into, to, from);
  };
  for (const vertex of unsure) {
    const isRedone = redone.has(vertex);
    for (const edge of vertex.out) if (isJoined(edge) ? !isCut(edge) : !isRedone) follow(vertex, edge.to);
    if (!isRedone) continue;
    const { capabilities: held = [], free } = graph.successorsOf(vertex, capabilities);
    for (const targets of [free, ...held.map((each) => targetsOf(graph.policy, each))])
      for (const target of targets) follow(vertex, vertexFor(target));
  }
  for (const vertex of reached) for (const from of into.get(vertex) ?? []) reached.add(from);
  return { has: (vertex) => reached.has(vertex) || isSure(vertex) };
}
