import { compareRefs, formatRef, grantsOf, keyOf, memoize, refOf, subjectOfIdentity } from "@rolegraph/rbac";
import type { Binding, Grant, Identity, ObjectRef, Policy, Severity, Subject } from "@rolegraph/rbac";
import { accountExists } from "../accounts.ts";
import { ANY_RULES } from "../powers/destinations.ts";
import { ADMIN, type Destination } from "../powers/power.ts";
import { EVERY_NAMESPACE, mergeMatches } from "../powers/standpoint.ts";
import { surveyOf } from "../powers/survey.ts";
import { isBroad, isStockMatch } from "../stock.ts";
import { costOf, Graph, waysTo, type Edge, type Vertex } from "./graph.ts";

/** In the order in which paths are shown. */
export const TARGETS: Readonly<Record<string, { readonly title: string; readonly severity: Severity }>> = {
  [ADMIN]: { title: "Full control of the cluster", severity: "error" },
  node: { title: "Control of a node", severity: "warning" },
  "system-config": { title: "The cluster's sign-in mapping or DNS", severity: "warning" },
  "api-requests": { title: "Other people's API requests", severity: "warning" },
  aggregation: { title: "What view, edit and admin give", severity: "warning" },
  "pod-security": { title: "Pod Security switched off", severity: "warning" },
  traffic: { title: "Redirecting traffic and pods", severity: "note" },
  "future-access": { title: "Whatever is installed later", severity: "note" },
};

const CUT_CANDIDATES = 6;
const RULES_SHOWN = 10;

export interface Path {
  readonly subject: Subject;
  readonly target: string;
  /** The number of moves. 0 for a subject that has the target already. */
  readonly length: number;
  /** Its first step comes with Kubernetes. */
  readonly stock: boolean;
  readonly start: Vertex;
  readonly ways: ReadonlyMap<Vertex, Edge | undefined>;
}

export interface Step {
  readonly rule: string;
  readonly action: string;
  /** Where the step is taken. Absent for cluster-wide. */
  readonly namespace?: string;
  /** What the step gives, in words; and as an object, if it is one. */
  readonly gives: string;
  readonly object?: ObjectRef;
  readonly condition?: string;
  /** Empty where the rights come from the step before. */
  readonly grants: readonly Grant[];
}

export interface Escalation {
  readonly subject: Subject;
  readonly target: string;
  readonly severity: Severity;
  readonly length: number;
  readonly steps: readonly Step[];
}

function edgesOf({ start, ways }: Pick<Path, "start" | "ways">): Edge[] {
  const edges: Edge[] = [];
  for (let edge = ways.get(start); edge; edge = ways.get(edge.to)) edges.push(edge);
  return edges;
}

function pathsFrom(graph: Graph, starts: readonly (readonly [Subject, Vertex])[], ownOnly: boolean): Path[] {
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
      const cause = first.found?.cause;
      // What it has through a group of Kubernetes' making is listed once, for that group.
      if (ownOnly && !cause && (first.found ?? first.to !== goal)) continue;
      const length = edgesOf({ start, ways }).reduce((sum, edge) => sum + costOf(edge), 0);
      // Whoever can become an administrator can then reach everything else.
      if (target === ADMIN || !admins.has(start) || length === 1)
        found.push({ subject, target, length, stock: ownOnly && (!cause || isStockMatch(cause)), start, ways });
    }
    // Those who hold it already come last, unless everybody does.
    const rank = ({ subject, length }: Path): number => (isBroad(subject) ? 0 : length || Infinity);
    found.sort((a, b) => rank(a) - rank(b) || 0);
    for (const path of found) paths.push(path);
  }
  return paths;
}

/** The shortest path of every bound subject to each target that it can reach. */
export const allPaths = memoize((policy: Policy): readonly Path[] => {
  const graph = new Graph(policy);
  return pathsFrom(
    graph,
    surveyOf(policy)
      .subjects()
      .toSorted((a, b) => Number(isBroad(b)) - Number(isBroad(a)) || compareRefs(a, b))
      .map((subject) => [subject, graph.vertex({ type: "subject", subject })]),
    true,
  );
});

export function pathsOf(policy: Policy, identity: Identity): Path[] {
  const graph = new Graph(policy);
  return pathsFrom(graph, [[subjectOfIdentity(identity), graph.start(identity)]], false);
}

export function fingerprintOfPath({ target, subject }: Pick<Path, "target" | "subject">): string {
  return `${target} ${keyOf(subject)}`;
}

function describe(at: Destination | undefined): Pick<Step, "gives" | "object"> {
  if (at?.type === "subject") return { gives: formatRef(at.subject), object: at.subject };
  if (at?.type !== "role") return { gives: at?.type === "target" ? at.name : "" };
  const where =
    at.namespace === undefined
      ? "cluster-wide"
      : at.namespace === EVERY_NAMESPACE
        ? "in every namespace"
        : `in ${at.namespace}`;
  return { gives: `${at.role.name} ${where}`, object: at.role === ANY_RULES ? undefined : refOf(at.role) };
}

export function describePath(policy: Policy, path: Path): Escalation {
  const edges = edgesOf(path);
  const steps = edges.flatMap((edge, index): Step[] => {
    // A set of subjects is left at once, for the member that leads on.
    const at = (edge.to.at?.type === "accounts" || edge.to.at?.type === "anyone" ? edges[index + 1] : edge)?.to.at;
    if (!edge.found)
      return at?.type === "target"
        ? [{ rule: ADMIN, action: "do anything, as system:masters", gives: ADMIN, grants: [] }]
        : [];
    const {
      power,
      move,
      at: { namespace },
    } = edge.found;
    const matches = mergeMatches(move.needs.flatMap((need) => need.matches)).filter(
      ({ holding }) => holding.binding.name !== "",
    );
    const unseen =
      at?.type === "subject" &&
      at.subject.kind === "ServiceAccount" &&
      power.name !== "impersonate-accounts" &&
      !accountExists(policy, at.subject);
    const condition =
      [move.condition, unseen && "The account exists, or is created first."].filter(Boolean).join(" ") || undefined;
    const grants = grantsOf(
      policy,
      matches.map(({ holding, rules }) => ({ holding, rules: rules.slice(0, RULES_SHOWN) })),
    );
    return [
      {
        rule: power.name,
        action: move.action,
        namespace: namespace === EVERY_NAMESPACE ? undefined : namespace,
        ...describe(at),
        condition,
        grants,
      },
    ];
  });
  const { subject, target, length } = path;
  return { subject, target, severity: TARGETS[target]?.severity ?? "note", length, steps };
}

/** The bindings without which this edge would not be there. */
function bindingsUnder({ found }: Edge): Binding[] {
  return (found?.move.needs ?? []).flatMap(({ matches: [first, ...rest] }) =>
    first &&
    !isStockMatch(first) &&
    first.holding.binding.name !== "" &&
    rest.every(({ holding }) => holding.binding === first.holding.binding)
      ? first.holding.binding
      : [],
  );
}

/** The bindings whose removal leaves the most of these subjects with no way at all to cluster-admin. */
export function cutsOf(paths: readonly Path[]): { binding: ObjectRef; paths: number }[] {
  const toAdmin = paths.filter(({ target }) => target === ADMIN);
  const indirect = toAdmin.filter(({ length }) => length > 0);
  const goal = indirect[0] && edgesOf(indirect[0]).at(-1)?.to;
  if (!goal) return [];
  const uses = new Map<Binding, number>();
  for (const path of indirect)
    for (const binding of new Set(edgesOf(path).flatMap(bindingsUnder)))
      uses.set(binding, (uses.get(binding) ?? 0) + 1);
  return [...uses]
    .sort(([, a], [, b]) => b - a)
    .slice(0, CUT_CANDIDATES)
    .map(([binding]) => {
      const ways = waysTo(
        goal,
        (edge) =>
          !edge.found?.at.holdings.some((each) => each.binding === binding) ||
          !edge.found.move.needs.some(({ matches }) => matches.every(({ holding }) => holding.binding === binding)),
      );
      return { binding: refOf(binding), paths: toAdmin.filter(({ start }) => !ways.has(start)).length };
    })
    .filter((cut) => cut.paths > 0)
    .sort((a, b) => b.paths - a.paths);
}
