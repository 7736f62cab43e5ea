/** Turns paths into a picture that stays readable: look-alikes fold, and the busiest ways come first. */
import {
  groupBy,
  isSubject,
  keyOf,
  membersOf,
  Policy,
  shortHash,
  type Subject,
  type SubjectBinding,
  subjectOfUser,
  unique,
} from "@rolegraph/rbac";
import { workloadsOf } from "../accounts.ts";
import { subjectAt, type Vertex } from "../escalations/vertex.ts";
import { describeSteps, type Path } from "../escalations/paths.ts";
import { idOf } from "../risks/risk-rule.ts";
import { type Hop, selectHops, type Selection } from "./hops.ts";
import {
  type AccessEdge,
  type AccessNode,
  foldNode,
  operatorNode,
  roleNode,
  subjectNode,
  vertexNode,
  workloadNode,
} from "./nodes.ts";

/** The nodes of the first picture, and of one that is expanded as far as it goes. */
const FIRST_NODES = 40;
const MAX_NODES = 400;

/** The ways into one node that are drawn at first, and that each expansion adds. */
const BRANCHES = 6;
const MAX_UNFOLDED = 3;
const GRANTS_SHOWN = 6;

export interface AccessGraph {
  readonly nodes: readonly AccessNode[];
  readonly edges: readonly AccessEdge[];
}

/** Steps of one look into one drawn node. */
interface Branch {
  readonly id: string;
  readonly parent: string;
  readonly hops: readonly Hop[];
  readonly weight: number;
  /** Drawn even if the first picture is full. */
  readonly isAskedFor: boolean;
}

/** The binding that the step rests on. A role that was gained on the way has none. */
function bindingOf({ capability }: Hop): SubjectBinding | undefined {
  const held = capability?.subjectBinding ?? capability?.matches[0]?.subjectBinding;
  return held?.binding.name === "" ? undefined : held;
}

/** Names from one template differ in their numbers. */
function lookOf(hop: Hop): string {
  const { roleRef, namespace } = bindingOf(hop)?.binding ?? {};
  return [
    hop.capability?.riskRule.name,
    hop.capability?.outline.offer?.installation.title,
    roleRef?.name.replace(/\d+/g, "#"),
    namespace === undefined,
  ].join();
}

function stepOf(hop: Hop): string {
  const { roleRef, namespace } = bindingOf(hop)?.binding ?? {};
  return [
    hop.capability?.riskRule.name,
    hop.capability?.outline.offer?.installation.title,
    roleRef?.kind,
    roleRef?.name,
    namespace,
  ].join();
}

class Drawing {
  private readonly nodes = new Map<string, AccessNode>();
  private readonly edges = new Map<string, AccessEdge>();
  private readonly placed = new Map<Vertex, string>();
  private readonly waiting: Branch[] = [];

  constructor(
    private readonly policy: Policy,
    private readonly selection: Selection,
    private readonly expand: readonly string[],
  ) {}

  draw(): AccessGraph {
    for (const goal of this.selection.goals) this.place(vertexNode(this.policy, goal), [goal]);
    while (this.waiting.length > 0) {
      const branch = this.waiting
        .sort((a, b) => Number(a.isAskedFor) - Number(b.isAskedFor) || a.weight - b.weight)
        .pop() as Branch;
      if (this.nodes.size < (branch.isAskedFor ? MAX_NODES : FIRST_NODES - 4)) this.drawBranch(branch);
      else this.hide(branch);
    }
    for (const { id, object } of Array.from(this.nodes.values()))
      if (object && isSubject(object)) this.drawLeaves(id, object);
    return { nodes: [...this.nodes.values()], edges: [...this.edges.values()] };
  }

  private timesExpanded(id: string): number {
    return this.expand.filter((each) => each === id).length;
  }

  private hide({ parent, weight }: Branch): void {
    const node = this.nodes.get(parent);
    if (node && weight > 0) this.nodes.set(parent, { ...node, hidden: (node.hidden ?? 0) + weight });
  }

  private link(from: string, to: string, label: string, hop?: Hop): void {
    const id = shortHash(`${from} ${to}`);
    if (from === to || this.edges.has(id)) return;
    const [told] = hop ? describeSteps(this.policy, hop.edges) : [];
    // The operator's own node tells the rest.
    const written = this.nodes.get(to)?.type === "operator" && hop?.capability?.outline.offer?.needs[0]?.[0]?.resource;
    const step = told && written ? { ...told, action: `write ${written}` } : told;
    this.edges.set(id, {
      id,
      from,
      to,
      label: label || (step?.action ?? "is in"),
      subject: hop && subjectAt(hop.from),
      step: step && { ...step, grants: step.grants.slice(0, GRANTS_SHOWN) },
    });
  }

  /** Draws a node for these vertices, and lines up the ways into it. */
  private place(node: AccessNode, vertices: readonly Vertex[]): void {
    const { into, pinned, weights } = this.selection;
    if (!this.nodes.has(node.id)) this.nodes.set(node.id, node);
    for (const vertex of vertices) this.placed.set(vertex, node.id);
    const times = this.timesExpanded(node.id);
    const branchOf = (key: string, hops: readonly Hop[], isAskedFor: boolean): Branch => ({
      id: `f${shortHash(`${node.id} ${key}`)}`,
      parent: node.id,
      hops,
      weight: hops.reduce((sum, { from }) => sum + (weights.get(from) ?? 0), 0),
      isAskedFor,
    });
    const [asked, others]: [Hop[], Branch[]] = [[], []];
    for (const [look, alike] of groupBy(
      vertices.flatMap((vertex) => into.get(vertex) ?? []),
      lookOf,
    )) {
      const unfolded = this.timesExpanded(branchOf(look, [], false).id) * BRANCHES;
      const rest = alike.filter((hop, index) => !((index < unfolded || pinned.has(hop.from)) && asked.push(hop)));
      if (rest.length > MAX_UNFOLDED) others.push(branchOf(look, rest, unfolded > 0));
      else for (const [step, hops] of groupBy(rest, stepOf)) others.push(branchOf(`${step} rest`, hops, unfolded > 0));
    }
    for (const [step, hops] of groupBy(asked, stepOf))
      this.waiting.push({ ...branchOf(step, hops, true), weight: Infinity });
    for (const [index, branch] of others.sort((a, b) => b.weight - a.weight).entries()) {
      if (branch.isAskedFor || index < BRANCHES * (times + 1))
        this.waiting.push({ ...branch, isAskedFor: branch.isAskedFor || times > 0 });
      else this.hide(branch);
    }
  }

  private drawBranch({ id, parent: reached, hops, weight }: Branch): void {
    const { policy } = this;
    const installation = hops[0]?.capability?.outline.offer?.installation;
    const operator = installation && operatorNode(installation);
    const parent = operator?.id ?? reached;
    if (operator) {
      this.nodes.set(parent, operator);
      this.link(parent, reached, this.nodes.get(reached)?.type === "subject" ? "acts as" : "gives", hops[0]);
    }
    const held = hops.flatMap((hop) => bindingOf(hop) ?? []);
    const role = held.length > 0 ? roleNode("", held) : undefined;
    const via = role ? `r${shortHash([role.label, role.detail, role.object ? "" : id].join())}` : parent;
    if (role) {
      this.nodes.set(via, { ...role, id: via });
      this.link(via, parent, "", hops[0]);
    }
    const fresh = unique(hops.map(({ from }) => from)).filter((vertex) => !this.placed.has(vertex));
    const folds = fresh.length > MAX_UNFOLDED && weight !== Infinity;
    for (const [kind, vertices] of groupBy(fresh, (vertex) => subjectAt(vertex)?.kind)) {
      if (folds && vertices.length > 1)
        this.place(
          foldNode(
            `${id}:${kind ?? ""}`,
            vertices.map((vertex) => vertexNode(policy, vertex)),
          ),
          vertices,
        );
      else for (const vertex of vertices) this.place(vertexNode(policy, vertex), [vertex]);
    }
    for (const hop of hops) {
      const [named, subject] = [bindingOf(hop)?.subject, subjectAt(hop.from)];
      let from = this.placed.get(hop.from) ?? "";
      if (named && subject && idOf(named) !== idOf(subject) && !folds) {
        if (!this.nodes.has(keyOf(named))) this.nodes.set(keyOf(named), subjectNode(policy, named));
        this.link(from, (from = keyOf(named)), "is in");
      }
      this.link(from, via, role ? "is bound to" : "", hop);
    }
  }

  private actsAs(id: string): boolean {
    return [...this.edges.values()].some(({ to, label }) => to === id && label === "acts as");
  }

  /** The workloads that run as an account, where there is room, and the members of an expanded group. */
  private drawLeaves(id: string, subject: Subject): void {
    const isExpanded = this.timesExpanded(id) > 0;
    if (this.nodes.size >= (isExpanded ? MAX_NODES : FIRST_NODES + 5)) return;
    const members = isExpanded && subject.kind === "Group" ? (membersOf(this.policy, subject.name) ?? []) : [];
    const leaves = [
      ...members.map((user) => subjectNode(this.policy, subjectOfUser(user))),
      // An operator that is drawn stands for its workload.
      ...workloadsOf(this.policy, subject)
        .filter(({ operators }) => !operators || !this.actsAs(id))
        .map(workloadNode),
    ];
    const foldId = `l${shortHash(id)}`;
    const shown = (this.timesExpanded(foldId) + Number(isExpanded)) * BRANCHES;
    const rest = leaves.slice(shown);
    for (const leaf of [...leaves.slice(0, shown), ...(rest.length > 1 ? [foldNode(foldId, rest)] : rest)]) {
      if (!this.nodes.has(leaf.id)) this.nodes.set(leaf.id, leaf);
      this.link(leaf.id, id, leaf.type === "workload" ? "runs as" : "is in");
    }
  }
}

/** `expand` has the ids of nodes. Each further mention of one shows more of what it hides. */
export function accessGraphOf(
  policy: Policy,
  paths: readonly Path[],
  expand: readonly string[],
  builtIn: boolean,
): AccessGraph {
  const selection = selectHops(paths, new Set(expand), ({ isDefault }) => builtIn || !isDefault);
  // Unfolding the users of a fold unfolds its groups and accounts too.
  const unfolded = expand.flatMap((id) => /^(f\w+):/.exec(id)?.[1] ?? id);
  return new Drawing(policy, selection, unfolded).draw();
}
