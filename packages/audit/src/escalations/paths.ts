import {
  compareRefs,
  count,
  formatRef,
  type Grant,
  grantsOf,
  groupBy,
  type Identity,
  keyOf,
  memoize,
  type ObjectRef,
  type Policy,
  refOf,
  type Severity,
  type Subject,
  subjectOfIdentity,
} from "@rolegraph/rbac";
import { accountExists } from "../accounts.ts";
import { isBroad } from "../default-policy.ts";
import { boundSubjects } from "../risks/capability-index.ts";
import { SYNTHETIC } from "../risks/reachable-accounts.ts";
import { ADMIN } from "../risks/risk-rule.ts";
import { EVERY_NAMESPACE, mergeMatches } from "../risks/scoped-permissions.ts";
import type { StepTarget } from "../risks/step-target.ts";
import { EscalationGraph, shortestWaysTo, Ways } from "./graph.ts";
import { type Edge, isSet, subjectAt, type Vertex } from "./vertex.ts";

interface Target {
  readonly title: string;
  readonly severity: Severity;
  /** As in "ann can …". */
  readonly outcome: string;
}

/** In the order in which paths are shown. */
export const TARGETS: Readonly<Record<string, Target>> = {
  [ADMIN]: { title: "Full control of the cluster", severity: "error", outcome: "become cluster-admin" },
  node: { title: "Control of a node", severity: "warning", outcome: "take control of a node" },
  "system-config": {
    title: "The cluster's sign-in mapping or DNS",
    severity: "warning",
    outcome: "change the cluster's sign-in mapping or DNS",
  },
  "api-requests": {
    title: "Other people's API requests",
    severity: "warning",
    outcome: "see or alter other people's API requests",
  },
  aggregation: {
    title: "What view, edit and admin give",
    severity: "warning",
    outcome: "add to what view, edit and admin give",
  },
  "pod-security": { title: "Pod Security switched off", severity: "warning", outcome: "switch Pod Security off" },
  credentials: {
    title: "Credentials that operators hold",
    severity: "note",
    outcome: "get credentials that an operator holds",
  },
  traffic: { title: "Redirecting traffic and pods", severity: "note", outcome: "redirect traffic and pods" },
  "future-access": {
    title: "Whatever is installed later",
    severity: "note",
    outcome: "use whatever is installed later",
  },
};

const RULES_SHOWN = 10;

export interface Path {
  readonly subject: Subject;
  readonly target: string;
  /** The number of steps. 0 for a subject that has the target already. */
  readonly length: number;
  /** One of Kubernetes' default bindings allows the first step. */
  readonly fromDefaults: boolean;
  readonly graph: EscalationGraph;
  readonly start: Vertex;
  readonly ways: Ways;
}

export interface PathStep {
  readonly rule: string;
  readonly action: string;
  /** Where the step is taken. Absent for cluster-wide. */
  readonly namespace?: string;
  /** What the step gives, in words; and as an object, if it is one. */
  readonly gives: string;
  readonly object?: ObjectRef;
  readonly condition?: string;
  /** The operator that takes the step, by its name in the catalogue, and its workload. */
  readonly operator?: {
    readonly name: string;
    readonly title: string;
    readonly workload?: ObjectRef;
    readonly closedBy?: string;
  };
  /** Empty where the rights come from the step before. */
  readonly grants: readonly Grant[];
}

export interface Escalation {
  readonly subject: Subject;
  readonly target: string;
  /** The target's title. */
  readonly title: string;
  /** The whole path in a few words, to follow the subject: "can take control of a node in 2 steps". */
  readonly summary: string;
  readonly severity: Severity;
  readonly length: number;
  readonly steps: readonly PathStep[];
  /** In a folded result, the first hundred subjects that have such a path. `subject` and `steps` are the first one's. */
  readonly subjects?: readonly Subject[];
  readonly subjectCount?: number;
}

export function edgesOf({ start, ways }: Pick<Path, "start" | "ways">): Edge[] {
  const edges: Edge[] = [];
  for (let edge = ways.get(start); edge; edge = ways.get(edge.to)) edges.push(edge);
  return edges;
}

/** Whether a step needs something that RBAC does not show. */
export function isConditional(path: Path): boolean {
  return edgesOf(path).some(({ capability }) => capability?.isConditional);
}

function pathsFrom(graph: EscalationGraph, starts: readonly (readonly [Subject, Vertex])[], ownOnly: boolean): Path[] {
  const goals = graph.complete();
  const paths: Path[] = [];
  const admins = new Set<Vertex>();
  for (const target of Object.keys(TARGETS)) {
    const goal = goals.get(target);
    const ways = goal && waysTo(goal);
    const found: Path[] = [];
    for (const [subject, start] of ways ? starts : []) {
      const first = ways?.get(start);
      if (!ways || !first) continue;
      if (target === ADMIN) admins.add(start);
      const cause = first.capability?.subjectBinding;
      // A path that starts from an implicit group, such as system:authenticated, is listed once, for that group.
      if (ownOnly && !cause && (first.capability ?? first.to !== goal)) continue;
      const length = ways.lengthFrom(start);
      // Whoever can become an administrator can then reach everything else.
      if (target === ADMIN || !admins.has(start) || length === 1)
        found.push({
          subject,
          target,
          length,
          fromDefaults: ownOnly && (!cause || first.capability.isDefault),
          graph,
          start,
          ways,
        });
    }
    // Subjects who hold the target already come last, except for broad groups.
    const rank = ({ subject, length }: Path): number => (isBroad(subject) ? 0 : length || Infinity);
    const ranked = [...groupBy(found, rank)].sort(([a], [b]) => a - b);
    // A person's shorter way through several groups takes the place of their own.
    const combining = new Set(found.filter(({ start }) => start.member).map(({ subject }) => subject));
    for (const [, same] of ranked)
      for (const path of same) if (path.start.member || !combining.has(path.subject)) paths.push(path);
  }
  return paths;
}

/** The shortest path of every bound subject to each target that it can reach. */
export const allPaths = memoize((policy: Policy): readonly Path[] => {
  const { graph, starts } = wholeGraphOf(policy);
  return pathsFrom(graph, starts, true);
});

/** The graph of all subjects. Its vertices are all there once it is complete. */
export const wholeGraphOf = memoize((policy: Policy) => {
  const graph = new EscalationGraph(policy);
  const byBreadth = groupBy(boundSubjects(policy).toSorted(compareRefs), isBroad);
  const ordered = [...(byBreadth.get(true) ?? []), ...(byBreadth.get(false) ?? [])];
  return { graph, starts: graph.addEveryone(ordered) };
});

/** Those of a graph that is complete. They are kept, since paths, choke points and pictures all follow them. */
export const waysTo = memoize((goal: Vertex): Ways => shortestWaysTo(goal));

/** The shortest path of every bound subject that can become this one. */
export function pathsToSubject(policy: Policy, subject: Subject): Path[] {
  const { graph, starts } = wholeGraphOf(policy);
  graph.complete();
  const goal = graph.find({ type: "subject", subject });
  const ways = goal && waysTo(goal);
  return starts.flatMap(([from, start]): Path | [] => {
    const first = ways?.get(start)?.capability;
    if (!ways || !first?.subjectBinding) return [];
    const length = ways.lengthFrom(start);
    return {
      subject: from,
      target: keyOf(subject),
      length,
      fromDefaults: first.isDefault,
      graph,
      start,
      ways,
    };
  });
}

/** Those whose first step does not come with Kubernetes. */
export const withoutDefaultPaths = memoize((paths: readonly Path[]) =>
  paths.filter(({ fromDefaults }) => !fromDefaults),
);

export function pathsOf(policy: Policy, identity: Identity): Path[] {
  const graph = new EscalationGraph(policy);
  return pathsFrom(graph, [[subjectOfIdentity(identity), graph.start(identity)]], false);
}

export function fingerprintOfPath({ target, subject }: Pick<Path, "target" | "subject">): string {
  return `${target} ${keyOf(subject)}`;
}

function describe(target: StepTarget | undefined): Pick<PathStep, "gives" | "object"> {
  if (target?.type === "subject") return { gives: formatRef(target.subject), object: target.subject };
  if (target?.type !== "role") return { gives: target?.type === "target" ? target.name : "" };
  const where =
    target.namespace === undefined
      ? "cluster-wide"
      : target.namespace === EVERY_NAMESPACE
        ? "in every namespace"
        : `in ${target.namespace}`;
  return {
    gives: `${target.role.name} ${where}`,
    object: target.role.derivedFrom === SYNTHETIC ? undefined : refOf(target.role),
  };
}

export function describeSteps(policy: Policy, edges: readonly Edge[]): PathStep[] {
  return edges.flatMap((edge, index): PathStep[] => {
    // A set of subjects is left at once, for the member that leads on.
    const target = (isSet(edge.to) ? edges[index + 1] : edge)?.to.target;
    if (!edge.capability)
      return target?.type === "target"
        ? [{ rule: ADMIN, action: "do anything, as system:masters", gives: ADMIN, grants: [] }]
        : [];
    const { riskRule, step, confinedTo: namespace } = edge.capability;
    const matches = mergeMatches(step.needs.flatMap((need) => need.matches)).filter(
      ({ subjectBinding }) => subjectBinding.binding.name !== "",
    );
    const unseen =
      target?.type === "subject" &&
      target.subject.kind === "ServiceAccount" &&
      !step.needsNoAccount &&
      !accountExists(policy, target.subject);
    const condition =
      [step.condition, unseen && "The account exists, or is created first."].filter(Boolean).join(" ") || undefined;
    const grants = grantsOf(
      policy,
      matches.map(({ subjectBinding, rules }) => ({ subjectBinding, rules: rules.slice(0, RULES_SHOWN) })),
    );

    const { installation: by, step: described } = step.offer ?? {};
    const operator = by && {
      name: by.description.name,
      title: by.title,
      workload: by.workload && refOf(by.workload),
      closedBy: described?.closedBy,
    };
    const action = edge.joins
      ? `join the rights of ${edge.joins.map(formatRef).join(" and ")}, and ${step.action}`
      : step.action;
    return [
      { rule: riskRule.name, action, namespace, ...describe(target), condition, ...(operator && { operator }), grants },
    ];
  });
}

export function summaryOfPath({ target, length }: Path): string {
  return length === 0
    ? "is cluster-admin already"
    : `can ${TARGETS[target]?.outcome ?? target} in ${count(length, "step")}`;
}

export function describePath(policy: Policy, path: Path): Escalation {
  const steps = describeSteps(policy, edgesOf(path));
  const { subject, target, length } = path;
  const { title = target, severity = "note" } = TARGETS[target] ?? {};
  return { subject, target, title, summary: summaryOfPath(path), severity, length, steps };
}

/** Whether the path starts at an account of such a namespace, takes a step there, or passes one of its accounts. */
export function touchesNamespace(path: Path, matches: (namespace: string | undefined) => boolean): boolean {
  return (
    matches(path.subject.namespace) ||
    edgesOf(path).some(({ capability, to }) => matches(capability?.confinedTo) || matches(subjectAt(to)?.namespace))
  );
}
