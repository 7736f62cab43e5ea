/** Who can become what: escalation steps as edges between identities, roles and targets. */
import {
  groupBy,
  type Identity,
  identityOf,
  isSuperuser,
  MASTERS,
  memoize,
  type Policy,
  type Subject,
  SubjectMap,
  userNameOf,
} from "@rolegraph/rbac";
import { isBroad } from "../default-policy.ts";
import { tracked } from "../progress.ts";
import { boundSubjects, capabilitiesOf, CapabilityIndex } from "../risks/capability-index.ts";
import { combinedCapabilities, combiningMembers, partsOfMember } from "../risks/combined-capabilities.ts";
import { HeldCapability } from "../risks/held-capability.ts";
import { SYNTHETIC, mayExist } from "../risks/reachable-accounts.ts";
import { ADMIN, keyOfTarget, toTarget } from "../risks/risk-rule.ts";
import type { StepTarget } from "../risks/step-target.ts";
import { type JoinedWay, Joiner } from "./joining.ts";
import type { Edge, Vertex } from "./vertex.ts";

/** What a vertex holds, and where it leads without a step. */
interface Successors {
  readonly capabilities?: readonly HeldCapability[];
  readonly free: readonly StepTarget[];
}

const toSubject = (subject: Subject): StepTarget => ({ type: "subject", subject });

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

const NOWHERE: readonly StepTarget[] = [];

const account = (name: string, namespace: string): Subject => ({ kind: "ServiceAccount", name, namespace });

function within<Item>(map: ReadonlyMap<string | undefined, Item[]>, namespace: string | undefined): Item[] {
  return namespace === undefined ? [...map.values()].flat() : (map.get(namespace) ?? []);
}

function accountsIn(policy: Policy, { which, namespace }: StepTarget & { type: "accounts" }): Subject[] {
  if (which === "running")
    return within(tokenHoldersByNamespace(policy), namespace).map((each) =>
      account(each.serviceAccount, each.namespace),
    );
  const accounts = within(accountsByNamespace(policy), namespace).filter(
    (each) => which === "any" || mayExist(policy, each),
  );
  // A namespace's `default` account stands for those that only its groups are bound for.
  if (namespace === undefined || !accounts.some(({ name }) => name === "default"))
    accounts.push(account("default", namespace ?? "default"));
  if (namespace === undefined)
    for (const { kind, name } of boundSubjects(policy)) {
      const group = kind === "Group" ? /^system:serviceaccounts:(.+)/.exec(name)?.[1] : undefined;
      if (group) accounts.push(account("default", group));
    }
  return accounts;
}

const eksUsersIn = memoize(
  ({ snapshot }: Policy) =>
    new Set(
      snapshot.memberLists
        ? snapshot.bindings.flatMap(({ authorizer, subjects }) =>
            authorizer === "eks" ? subjects.map(({ name }) => name) : [],
          )
        : [],
    ),
);

/** Only impersonation and certificates lead to a user. */
function borrowed(policy: Policy, target: StepTarget): StepTarget {
  const isOfEks =
    target.type === "subject" && target.subject.kind === "User" && eksUsersIn(policy).has(target.subject.name);
  return isOfEks ? { ...target, isBorrowed: true } : target;
}

/** Where the step leads. A set without a member is no place to go. */
export function targetsOf(policy: Policy, capability: HeldCapability): readonly StepTarget[] {
  const [first] = capability.outline.to;
  const isEmpty =
    first?.type === "accounts" &&
    first.which === "running" &&
    capability.confinedTo !== undefined &&
    !tokenHoldersByNamespace(policy).has(capability.confinedTo);
  if (isEmpty) return NOWHERE;
  return first?.type === "subject" ? capability.to.map((each) => borrowed(policy, each)) : capability.to;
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
  private readonly subjects = new SubjectMap<Vertex>();
  private readonly others = new Map<string | undefined, Vertex>();
  /** Of the groups that Kubernetes puts identities in, those that have a capability. */
  private readonly capableGroups: ReadonlySet<string>;
  private readonly waiting: Vertex[] = [];
  private readonly joiner: Joiner;

  constructor(
    readonly policy: Policy,
    readonly capabilities: CapabilityIndex = capabilitiesOf(policy),
  ) {
    this.joiner = new Joiner(capabilities, this.vertices);
    this.capableGroups = new Set(
      boundSubjects(policy)
        .filter((each) => isBroad(each) && capabilities.ofSubject(each).length > 0)
        .map(({ name }) => name),
    );
  }

  find(target: StepTarget): Vertex | undefined {
    // These come up hundreds of thousands of times, and need no key built.
    if (target.type === "target") return this.targets.get(target.name);
    if (target.type === "subject" && !target.isBorrowed) return this.subjects.get(target.subject);
    return target.type === "accounts"
      ? this.accounts[target.which].get(target.namespace)
      : this.others.get(keyOfTarget(target));
  }

  vertex(target: StepTarget): Vertex {
    const known = this.find(target);
    if (known) return known;
    const vertex = this.add({ target });
    if (target.type === "target") this.targets.set(target.name, vertex);
    else if (target.type === "accounts") this.accounts[target.which].set(target.namespace, vertex);
    else if (target.type === "subject" && !target.isBorrowed) this.subjects.set(target.subject, vertex);
    else this.others.set(keyOfTarget(target), vertex);
    return vertex;
  }

  start(identity: Identity): Vertex {
    return this.add({ identity });
  }

  /** Adds every bound subject, and each person whose groups together give a step that none of them gives alone. */
  addEveryone(subjects = boundSubjects(this.policy)): (readonly [Subject, Vertex])[] {
    return [
      ...subjects.map((subject) => [subject, this.vertex(toSubject(subject))] as const),
      ...combiningMembers(this.capabilities).map((member) => [member, this.add({ member })] as const),
    ];
  }

  /** Follows every step, and gives the targets that are reached. */
  complete(): ReadonlyMap<string | undefined, Vertex> {
    for (const vertex of tracked("Following every step", this.waiting)) this.expand(vertex);
    const hasGrown = this.waiting.splice(0).length > 0;
    for (let ways = hasGrown ? this.joiner.newWays() : []; ways.length > 0; ways = this.joiner.newWays()) {
      for (const way of ways) this.addJoined(way);
      for (const vertex of this.waiting) this.expand(vertex);
      this.waiting.length = 0;
    }
    return this.targets;
  }

  /** With other `capabilities`, those that the vertex would have in their policy. */
  successorsOf({ target, identity, member }: Vertex, capabilities = this.capabilities): Successors {
    const { policy } = capabilities;
    if (identity)
      return { capabilities: capabilities.ofIdentity(identity), free: isSuperuser(identity) ? [toTarget(ADMIN)] : [] };
    if (member)
      return {
        capabilities: combinedCapabilities(capabilities, userNameOf(member)),
        free: partsOfMember(policy, userNameOf(member)).map(toSubject),
      };
    switch (target?.type) {
      case "subject": {
        if (target.subject.kind === "Group" && target.subject.name === MASTERS) return { free: [toTarget(ADMIN)] };
        const groups = this.capableGroups.size > 0 ? identityOf(target.subject).groups : [];
        const free = groups
          .filter((name) => this.capableGroups.has(name))
          .map((name) => toSubject({ kind: "Group", name }));
        return { capabilities: capabilities.indexFor(target).ofSubject(target.subject), free };
      }
      case "accounts":
        return { free: accountsIn(this.policy, target).map(toSubject) };
      case "anyone":
        return {
          free: boundSubjects(this.policy)
            .filter(({ kind, name }) => (target.groups ? name !== MASTERS : kind === "User"))
            .map((subject) => borrowed(this.policy, toSubject(subject))),
        };
      case "role": {
        const role =
          target.role.derivedFrom === SYNTHETIC
            ? target.role
            : (policy.role(target.role.name, target.role.namespace) ?? target.role);
        return { capabilities: capabilities.ofRole(role, target.namespace), free: [] };
      }
      default:
        return { capabilities: target && capabilities.ofTarget(target.name), free: [] };
    }
  }

  private add({ target, identity, member }: Pick<Vertex, "target" | "identity" | "member">): Vertex {
    const vertex = {
      id: this.vertices.length,

      target,
      identity,
      member,
      into: [],
      out: [],
      capabilities: undefined,
    };
    this.vertices.push(vertex);
    this.waiting.push(vertex);
    return vertex;
  }

  private link(from: Vertex, target: StepTarget, capability?: HeldCapability): void {
    const to = this.vertex(target);
    // A second way to the same place matters only if it rests on another binding.
    const last = to.into[to.into.length - 1];
    if (
      to === from ||
      (last?.from === from &&
        capability?.isSole &&
        last.capability?.isSole &&
        last.capability.subjectBinding === capability.subjectBinding &&
        (capability.isConditional || !last.capability.isConditional))
    )
      return;
    const edge = { from, to, capability };
    to.into.push(edge);
    from.out.push(edge);
  }

  private addJoined({ start, edges, capability, joins }: JoinedWay): void {
    const connect = (edge: Edge): Vertex => (edge.from.out.push(edge), edge.to.into.push(edge), edge.to);
    let from = start;
    for (const { to, capability: step } of edges) {
      const copy = { id: this.vertices.length, target: to.target, isCopy: true, into: [], out: [] };
      this.vertices.push(copy);
      from = connect({ from, to: copy, capability: step });
    }
    for (const target of targetsOf(this.policy, capability))
      connect({ from, to: this.vertex(target), capability, joins });
  }

  private expand(vertex: Vertex): void {
    const { capabilities, free } = this.successorsOf(vertex);
    vertex.capabilities = capabilities;
    capabilities?.forEach((capability) => this.follow(vertex, capability));
    for (const target of free) this.link(vertex, target);
  }

  private follow(from: Vertex, capability: HeldCapability): void {
    for (const target of targetsOf(this.policy, capability)) this.link(from, target, capability);
  }
}

/** These vertices, and all that their steps lead to. */
export function reachedFrom(starts: readonly Vertex[]): Set<Vertex> {
  const reached = new Set(starts);
  for (const { out } of reached) for (const { to } of out) reached.add(to);
  return reached;
}

/** Having cluster-admin is not a step of its own: whoever reaches an administrator has reached the target. */
export function costOf({ capability }: Edge): number {
  return capability && !capability.riskRule.coversAll ? 1 : 0;
}

/** For each vertex that reaches a goal, the first edge of a shortest way there. */
export class Ways {
  /** By the vertices' ids. */
  private readonly edges: (Edge | undefined)[] = [];
  private readonly reached: Vertex[];

  constructor(private readonly goal: Vertex) {
    this.reached = [goal];
  }

  get({ id }: Vertex): Edge | undefined {
    return this.edges[id];
  }

  has(vertex: Vertex): boolean {
    return vertex === this.goal || this.edges[vertex.id] !== undefined;
  }

  add(edge: Edge): void {
    // Filled without holes, or V8 would make a slow dictionary of it.
    while (this.edges.length < edge.from.id) this.edges.push(undefined);
    this.edges[edge.from.id] = edge;
    this.reached.push(edge.from);
  }

  /** The nearest first. */
  keys(): Iterable<Vertex> {
    return this.reached;
  }

  /** The number of steps. */
  lengthFrom(start: Vertex): number {
    let length = 0;
    for (let edge = this.get(start); edge; edge = this.get(edge.to)) length += costOf(edge);
    return length;
  }
}

export function shortestWaysTo(goal: Vertex, usable: (edge: Edge) => boolean = () => true): Ways {
  const ways = new Ways(goal);
  let level = [goal];
  const take = (edge: Edge): void => {
    if (ways.has(edge.from)) return;
    ways.add(edge);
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
