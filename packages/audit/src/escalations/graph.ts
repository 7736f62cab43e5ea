/** Who can become what: the moves of the survey as edges between identities, roles and targets. */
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
import { mayExist } from "../powers/destinations.ts";
import { ADMIN, target, type Destination } from "../powers/power.ts";
import { idOf, surveyOf, type Found } from "../powers/survey.ts";
import { isBroad } from "../stock.ts";

export interface Vertex {
  /** Absent for an identity that was typed in. */
  readonly at?: Destination;
  readonly into: Edge[];
}

/** Without `found` it is no step: a member of a set is chosen, or an identity is in a group. */
export interface Edge {
  readonly from: Vertex;
  readonly to: Vertex;
  readonly found?: Found;
}

function keyOfDestination(at: Exclude<Destination, { type: "target" | "accounts" }>): string {
  switch (at.type) {
    case "subject":
      return idOf(at.subject);
    case "anyone":
      return `e${String(at.groups)}`;
    case "role":
      return `r${at.namespace ?? ""}/${keyOf(at.role)}`;
  }
}

const accountsByNamespace = memoize((policy: Policy) =>
  groupBy(
    surveyOf(policy)
      .subjects()
      .filter(({ kind }) => kind === "ServiceAccount"),
    ({ namespace }) => namespace,
  ),
);
const workloadsByNamespace = memoize(({ snapshot }: Policy) =>
  groupBy(
    snapshot.workloads.filter(({ noToken }) => !noToken),
    ({ namespace }) => namespace,
  ),
);

function accountsIn(policy: Policy, { which, namespace }: Destination & { type: "accounts" }): Subject[] {
  const account = (name: string, within: string): Subject => ({ kind: "ServiceAccount", name, namespace: within });
  const within = <Item>(map: ReadonlyMap<string | undefined, Item[]>): Item[] =>
    namespace === undefined ? [...map.values()].flat() : (map.get(namespace) ?? []);
  if (which === "running")
    return within(workloadsByNamespace(policy)).map((each) => account(each.serviceAccount, each.namespace));
  // A namespace's `default` account stands for those that only its groups are bound for.
  const groups =
    namespace === undefined
      ? surveyOf(policy)
          .subjects()
          .flatMap(({ kind, name }) => (kind === "Group" && /^system:serviceaccounts:(.+)/.exec(name)?.[1]) || [])
      : [];
  const bound = within(accountsByNamespace(policy)).filter((each) => which === "any" || mayExist(policy, each));
  return [...bound, ...[namespace ?? "default", ...groups].map((each) => account("default", each))];
}

/** Holds what can be reached from the vertices that were asked for, and no more. */
export class Graph {
  private readonly policy: Policy;
  private readonly targets = new Map<string | undefined, Vertex>();
  private readonly accounts = {
    any: new Map<string | undefined, Vertex>(),
    existing: new Map<string | undefined, Vertex>(),
    running: new Map<string | undefined, Vertex>(),
  };
  private readonly others = new Map<string | undefined, Vertex>();
  /** Of the groups that Kubernetes puts identities in, those that have any move. */
  private readonly ableGroups: ReadonlySet<string>;
  private readonly waiting: Vertex[] = [];

  constructor(policy: Policy) {
    this.policy = policy;
    const survey = surveyOf(policy);
    this.ableGroups = new Set(
      survey
        .subjects()
        .filter((each) => isBroad(each) && survey.ofSubject(each).length > 0)
        .map(({ name }) => name),
    );
  }

  vertex(at: Destination): Vertex {
    // These two come up hundreds of thousands of times, and need no key built.
    if (at.type === "target") return this.targets.get(at.name) ?? this.add(this.targets, at.name, at);
    const known = at.type === "accounts" ? this.accounts[at.which] : this.others;
    const key = at.type === "accounts" ? at.namespace : keyOfDestination(at);
    return known.get(key) ?? this.add(known, key, at);
  }

  start(identity: Identity): Vertex {
    const vertex = { into: [] };
    this.addMoves(vertex, surveyOf(this.policy).ofIdentity(identity));
    if (identity.groups.includes(MASTERS)) this.link(vertex, target(ADMIN));
    return vertex;
  }

  /** Follows every move, and gives the targets that are reached. */
  complete(): ReadonlyMap<string | undefined, Vertex> {
    for (const vertex of this.waiting) if (vertex.at) this.expand(vertex, vertex.at);
    this.waiting.length = 0;
    return this.targets;
  }

  private add(known: Map<string | undefined, Vertex>, key: string | undefined, at: Destination): Vertex {
    const vertex = { at, into: [] };
    known.set(key, vertex);
    this.waiting.push(vertex);
    return vertex;
  }

  private link(from: Vertex, at: Destination, found?: Found): void {
    const to = this.vertex(at);
    // A second way to the same place matters only if it rests on another binding.
    const last = to.into.at(-1);
    if (
      to === from ||
      (last?.from === from &&
        found?.isSole &&
        last.found?.isSole &&
        last.found.cause?.holding === found.cause?.holding &&
        (found.isConditional || !last.found.isConditional))
    )
      return;
    to.into.push({ from, to, found });
  }

  private addMoves(from: Vertex, moves: readonly Found[]): void {
    for (const found of moves) for (const at of found.to) this.link(from, at, found);
  }

  private expand(vertex: Vertex, at: Destination): void {
    const survey = surveyOf(this.policy);
    const become = (subjects: readonly Subject[]): void =>
      subjects.forEach((subject) => this.link(vertex, { type: "subject", subject }));
    switch (at.type) {
      case "subject": {
        const { groups } = identityOf(at.subject);
        if (groups.includes(MASTERS)) return this.link(vertex, target(ADMIN));
        this.addMoves(vertex, survey.ofSubject(at.subject));
        return become(groups.filter((name) => this.ableGroups.has(name)).map((name) => ({ kind: "Group", name })));
      }
      case "accounts":
        return become(accountsIn(this.policy, at));
      case "anyone":
        return become(survey.subjects().filter(({ kind, name }) => (at.groups ? name !== MASTERS : kind === "User")));
      case "role": {
        const { role, namespace } = at;
        const binding = {
          kind: namespace === undefined ? "ClusterRoleBinding" : "RoleBinding",
          name: "",
          namespace,
          roleRef: role,
          subjects: [],
        } as const;
        return this.addMoves(vertex, survey.at([{ subject: { kind: "User", name: "" }, binding, role }], namespace));
      }
      case "target":
    }
  }
}

/** A move that only states what is held already costs nothing: arriving at an administrator is arriving. */
export function costOf({ found }: Edge): number {
  return found && found.power.name !== ADMIN ? 1 : 0;
}

/** For each vertex that reaches the goal, the first edge of a shortest way there. */
export function waysTo(goal: Vertex, usable: (edge: Edge) => boolean = () => true): Map<Vertex, Edge | undefined> {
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
    for (const edge of steps) if (!edge.found?.isConditional) take(edge);
    steps.forEach(take);
  }
  return ways;
}
