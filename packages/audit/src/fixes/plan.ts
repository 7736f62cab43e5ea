/** Plans edits by making them and searching again, and then drops each that the others make needless. */
import {
  type Binding,
  compareText,
  getOrCreate,
  groupBy,
  keyOf,
  type Policy,
  type Subject,
  unique,
} from "@rolegraph/rbac";
import type { Edge } from "../escalations/vertex.ts";
import { tracked } from "../progress.ts";
import { ADMIN, idOf } from "../risks/risk-rule.ts";
import type { Usage } from "../usage/log.ts";
import { Candidates } from "./candidates.ts";
import { carryOut, type Edited, isOnlyFor } from "./carry-out.ts";
import { cutWays } from "./cut.ts";
import { costOfEdit, type PlannedEdit } from "./edit.ts";
import type { Goal, Goals } from "./goals.ts";

/** Each round can lay bare ways that the last one hid. Real plans take two to five. */
const MAX_ROUNDS = 30;
/** To try the plan without an edit costs a whole search. This many objects are searched for that, in all. */
const SEARCHED_OBJECTS = 100_000;

export interface Closed {
  readonly goal: Pick<Goal, "name" | "outcome" | "severity">;
  readonly subjects: readonly Subject[];
}

/** Edits that are told, and chosen, as one. */
export interface PlanItem {
  readonly edits: readonly PlannedEdit[];
  /** What would be open again without it. Absent where that was not tried. */
  readonly closes?: readonly Closed[];
}

export interface Plan {
  readonly items: readonly PlanItem[];
  /** Each item was left out in turn, and something was then open again. */
  readonly isMinimal: boolean;
}

/** The goals under some edits. */
export interface Outcome {
  readonly edited: Edited;
  readonly goals: readonly Goal[];
}

export function outcomeOf(policy: Policy, goals: Goals, edits: readonly PlannedEdit[]): Outcome {
  const edited = carryOut(policy, edits);
  return { edited, goals: goals.in(edited.policy) };
}

/** The ways that `open` has and `shut` lacks, each subject under the first goal that it gains. */
export function closedBetween(open: Outcome, shut: Outcome): Closed[] {
  const idIn = ({ edited }: Outcome, subject: Subject): string =>
    idOf((edited.moved.size > 0 && edited.moved.get(keyOf(subject))) || subject);
  const left = new Map(
    shut.goals.map(({ name, ways }) => [name, new Set(ways.map(({ subject }) => idIn(shut, subject)))]),
  );
  // An administrator reaches every other target too.
  const told = new Set(left.get(ADMIN));
  return open.goals.flatMap(({ name, outcome, severity, ways }) => {
    const subjects = ways
      .map(({ subject }) => subject)
      .filter((each) => !left.get(name)?.has(idIn(open, each)) && !told.has(idIn(open, each)));
    if (name === ADMIN) for (const each of subjects) told.add(idIn(open, each));
    return subjects.length > 0 ? { goal: { name, outcome, severity }, subjects } : [];
  });
}

function nextEdits({ goals }: Outcome, candidates: Candidates): PlannedEdit[] {
  const [cut, edits]: [Set<Edge>, PlannedEdit[]] = [new Set(), []];
  for (const goal of goals) {
    const starts = goal.ways.flatMap(({ start, matches }) => {
      const direct = matches.length > 0 && goal.unwantedIn ? candidates.editsAgainst(matches, goal.unwantedIn) : [];
      for (const each of direct) edits.push(each);
      // To close its other ways is of no use while it has the access outright.
      return start && (matches.length === 0 || direct.length > 0) ? start : [];
    });
    cutWays(starts, goal.ends, (edge) => candidates.costOf(edge), cut);
  }
  for (const edge of cut) for (const each of candidates.editsFor(edge)) edits.push(each);
  return [...new Map(edits.map((each) => [each.key, each])).values()];
}

function closingEdits(policy: Policy, goals: Goals, log: Usage | undefined): PlannedEdit[] {
  const [edits, tried, stubborn]: [PlannedEdit[], Set<string>, Set<Binding>] = [[], new Set(), new Set()];
  const refused = goals.refusedIn?.(policy) ?? 0;
  const isSafe = (more: readonly PlannedEdit[]): boolean =>
    !goals.refusedIn || goals.refusedIn(carryOut(policy, [...edits, ...more]).policy) <= refused;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const outcome = outcomeOf(policy, goals, edits);
    const next = nextEdits(outcome, new Candidates(policy, outcome.edited, tried, stubborn, log));
    if (next.length === 0) break;
    const fresh = next.filter(({ key }) => !tried.has(key));
    const isAllSafe = isSafe(fresh);
    for (const edit of next) {
      const isUseful = !tried.has(edit.key) && (isAllSafe || isSafe([edit]));
      if (isUseful) edits.push(edit);
      else if (edit.kind === "narrow") stubborn.add(edit.binding);
    }
    for (const { key } of next) tried.add(key);
  }
  return edits;
}

/** All namespaces that get Pod Security are one item, and so are all bindings that get the same copy of a role. */
function itemsOf(policy: Policy, edits: readonly PlannedEdit[]): PlannedEdit[][] {
  const lost = new Map<Binding, string[]>();
  for (const edit of edits)
    if (edit.kind === "narrow") getOrCreate(lost, edit.binding, () => []).push(edit.unwanted.id);
  const groupOf = (edit: PlannedEdit): string => {
    if (edit.kind === "pod-security") return edit.kind;
    if (edit.kind === "dead-binding") return keyOf(edit.subject);
    if (edit.kind !== "narrow") return edit.key;
    const role = policy.roleOf(edit.binding);
    const name = role && isOnlyFor(policy, role) ? `${role.kind} ${role.name}` : role && keyOf(role);
    return [name, ...(lost.get(edit.binding) ?? []).toSorted(compareText)].join();
  };
  return [...groupBy(edits, groupOf).values()].sort(([a], [b]) => (a && b ? costOfEdit(a) - costOfEdit(b) : 0));
}

export function planFixes(policy: Policy, goals: Goals, log?: Usage): Plan {
  let edits = closingEdits(policy, goals, log);
  let searches = Math.floor(SEARCHED_OBJECTS / (policy.snapshot.roles.length + policy.snapshot.bindings.length + 1));
  const whole = outcomeOf(policy, goals, edits);
  const reopened = (part: readonly PlannedEdit[]): Closed[] | undefined => {
    const dropped = new Set(part);
    const rest = edits.filter((each) => !dropped.has(each));
    return searches-- > 0 ? closedBetween(outcomeOf(policy, goals, rest), whole) : undefined;
  };
  const dropNeedless = (parts: readonly (readonly PlannedEdit[])[]): void => {
    for (const part of tracked("Trying the plan without each edit", parts))
      if (reopened(part)?.length === 0) edits = edits.filter((each) => !part.includes(each));
  };
  const mostHarmfulFirst = (): PlannedEdit[][] => itemsOf(policy, edits).reverse();
  if (searches >= 2 * mostHarmfulFirst().length) dropNeedless(mostHarmfulFirst());
  const parts = mostHarmfulFirst().flatMap((item) => (item.length > 1 ? item.map((each) => [each]) : []));
  if (searches >= parts.length + mostHarmfulFirst().length) dropNeedless(parts);
  const items = itemsOf(policy, unique(edits)).map((own) => ({ edits: own, closes: reopened(own) }));
  return { items, isMinimal: items.every(({ closes }) => closes?.length) };
}
