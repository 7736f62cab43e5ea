/** Who can become what: escalation steps as edges between identities, roles and targets. */
import {
  groupBy,
  identityOf,
  keyOf,
  MASTERS,
  memoize,
  type Identity,
  type Policy,
  type Subject,
} from "@rolegraph/rbac";
import { isBroad } from "../default-policy.ts";
import { tracked } from "../progress.ts";
import {
  boundSubjects,
  capabilitiesOf,
  CapabilityIndex,
  idOf,
  type HeldCapability,
} from "../risks/capability-index.ts";
import { mayExist } from "../risks/reachable-accounts.ts";
import { ADMIN, toTarget, type StepTarget } from "../risks/risk-rule.ts";

export interface Vertex {
  /** Absent for an identity that was typed in. */
  readonly target?: StepTarget;
  readonly into: Edge[];
  readonly out: Edge[];
  /** What the identity or role holds, once its steps have been followed. */
  capabilities?: readonly HeldCapability[];
}

/** An edge without `capability` is no step: a member of a set is chosen, or an identity is in a group. */
export interface Edge {
  readonly from: Vertex;
  readonly to: Vertex;
  readonly capability?: HeldCapability;
}

function keyOfDestination(target: Exclude<StepTarget, { type: "target" | "accounts" }>): string {
  switch (target.type) {
    case "subject":
      return idOf(target.subject);
    case "anyone":
      return `e${String(target.groups)}`;
    case "role":
      return `r${target.namespace ?? ""}/${keyOf(target.role)}`;
  }
}

const accountsByNamespace = memoize((policy: Policy) =>
  groupBy(
    boundSubjects(policy).filter(({ kind }) => kind === "ServiceAccount"),
    ({ namespace }) => namespace,
  ),
);
const tokenHoldersByNamespace = memoize(({ snapshot }: Policy) =>
  groupBy(
    snapshot.workloads.filter(({ noToken }) => !noToken),
    ({ namespace }) => namespace,
  ),
);

function accountsIn(policy: Policy, { which, namespace }: StepTarget & { type: "accounts" }): Subject[] {
  const account = (name: string, within: string): Subject => ({ kind: "ServiceAccount", name, namespace: within });
  const within = <Item>(map: ReadonlyMap<string | undefined, Item[]>): Item[] =>
    namespace === undefined ? [...map.values()].flat() : (map.get(namespace) ?? []);
  if (which === "running")
    return within(tokenHoldersByNamespace(policy)).map((each) => account(each.serviceAccount, each.namespace));
  // A namespace's `default` account stands for those that only its groups are bound for.
  const groups =
    namespace === undefined
      ? boundSubjects(policy).flatMap(
          ({ kind, name }) => (kind === "Group" && /^system:serviceaccounts:(.+)/.exec(name)?.[1]) || [],
        )
      : [];
  const bound = within(accountsByNamespace(policy)).filter((each) => which === "any" || mayExist(policy, each));
  return [...bound, ...[namespace ?? "default", ...groups].map((each) => account("default", each))];
}

/** Holds what can be reached from the vertices that were asked for, and no more. */
export class EscalationGraph {
  readonly vertices: Vertex[] = [];
  private readonly targets = new Map<string | undefined, Vertex>();
  private readonly accounts = {
    any: new Map<string | undefined, Vertex>(),
    existing: new Map<string | undefined, Vertex>(),
    running: new Map<string | undefined, Vertex>(),
  };
  private readonly others = new Map<string | undefined, Vertex>();
  /** Of the groups that Kubernetes puts identities in, those that have a capability. */
  private readonly capableGroups: ReadonlySet<string>;
  private readonly waiting: Vertex[] = [];

  constructor(
    private readonly policy: Policy,
    private readonly capabilities: CapabilityIndex = capabilitiesOf(policy),
  ) {
    this.capableGroups = new Set(
      boundSubjects(policy)
        .filter((each) => isBroad(each) && capabilities.ofSubject(each).length > 0)
        .map(({ name }) => name),
    );
  }

  vertex(target: StepTarget): Vertex {
    // These two come up hundreds of thousands of times, and need no key built.
    if (target.type === "target") return this.targets.get(target.name) ?? this.add(this.targets, target.name, target);
    const known = target.type === "accounts" ? this.accounts[target.which] : this.others;
    const key = target.type === "accounts" ? target.namespace : keyOfDestination(target);
    return known.get(key) ?? this.add(known, key, target);
  }

  start(identity: Identity): Vertex {
    const vertex = { into: [], out: [] };
    this.vertices.push(vertex);
    this.addSteps(vertex, this.capabilities.ofIdentity(identity));
    if (identity.groups.includes(MASTERS)) this.link(vertex, toTarget(ADMIN));
    return vertex;
  }

  /** Follows every step, and gives the targets that are reached. */
  complete(): ReadonlyMap<string | undefined, Vertex> {
    for (const vertex of tracked("Following every step", this.waiting))
      if (vertex.target) this.expand(vertex, vertex.target);
    this.waiting.length = 0;
    return this.targets;
  }

  private add(known: Map<string | undefined, Vertex>, key: string | undefined, target: StepTarget): Vertex {
    const vertex = { target, into: [], out: [] };
    this.vertices.push(vertex);
    known.set(key, vertex);
    this.waiting.push(vertex);
    return vertex;
  }

  private link(from: Vertex, target: StepTarget, capability?: HeldCapability): void {
    const to = this.vertex(target);
    // A second way to the same place matters only if it rests on another binding.
    const last = to.into.at(-1);
    if (
      to === from ||
      (last?.from === from &&
        capability?.isSole &&
        last.capability?.isSole &&
        last.capability.cause?.holding === capability.cause?.holding &&
        (capability.isConditional || !last.capability.isConditional))
    )
      return;
    const edge = { from, to, capability };
    to.into.push(edge);
    from.out.push(edge);
  }

  private addSteps(from: Vertex, capabilities: readonly HeldCapability[]): void {
    from.capabilities = capabilities;
    for (const capability of capabilities) for (const target of capability.to) this.link(from, target, capability);
  }

  private expand(vertex: Vertex, target: StepTarget): void {
    const { capabilities } = this;
    const become = (subjects: readonly Subject[]): void =>
      subjects.forEach((subject) => this.link(vertex, { type: "subject", subject }));
    switch (target.type) {
      case "subject": {
        const { groups } = identityOf(target.subject);
        if (groups.includes(MASTERS)) return this.link(vertex, toTarget(ADMIN));
        this.addSteps(vertex, capabilities.ofSubject(target.subject));
        return become(groups.filter((name) => this.capableGroups.has(name)).map((name) => ({ kind: "Group", name })));
      }
      case "accounts":
        return become(accountsIn(this.policy, target));
      case "anyone":
        return become(
          boundSubjects(this.policy).filter(({ kind, name }) => (target.groups ? name !== MASTERS : kind === "User")),
        );
      case "role":
        return this.addSteps(vertex, capabilities.ofRole(target.role, target.namespace));
      case "target":
    }
  }
}

/** These vertices, and all that their steps lead to. */
export function reachedFrom(starts: readonly Vertex[]): Set<Vertex> {
  const reached = new Set(starts);
  for (const { out } of reached) for (const { to } of out) reached.add(to);
  return reached;
}

/** Holding cluster-admin is not a step of its own: whoever reaches an administrator has reached the target. */
export function costOf({ capability }: Edge): number {
  return capability && capability.riskRule.name !== ADMIN ? 1 : 0;
}

/** For each vertex that reaches the goal, the first edge of a shortest way there. */
export function shortestWaysTo(
  goal: Vertex,
  usable: (edge: Edge) => boolean = () => true,
): Map<Vertex, Edge | undefined> {
  const ways = new Map<Vertex, Edge | undefined>([[goal, undefined]]);
  let level = [goal];
  const take = (edge: Edge): void => {
    if (ways.has(edge.from)) return;
    ways.set(edge.from, edge);
    level.push(edge.from);
  };
  while (level.length > 0) {
    const steps: Edge[] = [];
    for (const vertex of level) {
      for (const edge of vertex.into) {
        if (ways.has(edge.from) || !usable(edge)) continue;
        if (costOf(edge) > 0) steps.push(edge);
        else take(edge);
      }
    }
    level = [];
    // Of equally short ways, one without a condition is the surer.
    for (const edge of steps) if (!edge.capability?.isConditional) take(edge);
    steps.forEach(take);
  }
  return ways;
}
