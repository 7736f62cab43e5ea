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
import { OUTSIDE, type Vertex } from "./vertex.ts";

/** A binding, or the rule at `index` of a role. */
export type Removable = Binding | Origin;

export function isBinding(removable: Removable): removable is Binding {
  return "roleRef" in removable;
}

export function withoutRule({ role, index }: Origin): Role {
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

/**
 * The vertices that reach one of `goals` once `removed` is gone. Only the steps of those that it touches are worked
 * out again. A removal opens no way, so a vertex outside `reaching`, which has none now, needs no second look.
 */
export function reachingWithout(
  graph: EscalationGraph,
  goals: readonly Vertex[],
  reaching: (vertex: Vertex) => boolean,
  removed: Removable,
  needsRemoved: (capability: HeldCapability) => boolean,
): Pick<ReadonlySet<Vertex>, "has"> {
  const capabilities = new CapabilityIndex(policyWithout(graph.policy, removed), graph.capabilities.riskRules);
  const redone = new Set(affectedBy(graph, removed).filter(reaching));
  const [into, fresh] = [new Map<Vertex, Vertex[]>(), new Map<string, Vertex>()];
  // Losing cluster-admin lays bare the lesser steps, which may lead to vertices that the graph lacks.
  const vertexFor = (target: StepTarget): Vertex =>
    graph.find(target) ??
    getOrCreate(fresh, keyOfTarget(target), () => {
      const vertex = { id: OUTSIDE, target, into: [], out: [] };
      redone.add(vertex);
      return vertex;
    });
  for (const vertex of redone) {
    const { capabilities: held = [], free } = graph.successorsOf(vertex, capabilities);
    for (const targets of [free, ...held.map((each) => targetsOf(graph.policy, each))])
      for (const target of targets) append(into, vertexFor(target), vertex);
  }
  // By id, since this search runs over the whole graph for each removal. The few fresh vertices have none.
  const [isReached, isRedone] = [new Uint8Array(graph.vertices.length), new Uint8Array(graph.vertices.length)];
  const [reached, outside]: [Vertex[], Set<Vertex>] = [[], new Set()];
  const has = (vertex: Vertex): boolean => (vertex.id === OUTSIDE ? outside.has(vertex) : isReached[vertex.id] === 1);
  const reach = (vertex: Vertex): void => {
    if (has(vertex)) return;
    if (vertex.id === OUTSIDE) outside.add(vertex);
    else isReached[vertex.id] = 1;
    reached.push(vertex);
  };
  for (const { id } of redone) if (id !== OUTSIDE) isRedone[id] = 1;
  goals.forEach(reach);
  for (const vertex of reached) {
    for (const { from, capability, joins } of vertex.into)
      // A way that joins two identities is not worked out again.
      if ((vertex.isCopy ?? joins) ? !(capability && needsRemoved(capability)) : !isRedone[from.id]) reach(from);
    into.get(vertex)?.forEach(reach);
  }
  return { has };
}
