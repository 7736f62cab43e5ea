import {
  compact,
  count,
  countPermissions,
  diffPolicies,
  getOrCreate,
  formatResource,
  grantsOf,
  keyOf,
  joinWords,
  memoize,
  unique,
  type Grant,
  type Outcome,
  type Policy,
  type PolicyRule,
  type RoleDiff,
  type Subject,
  type SubjectDiff,
  type ExtraPermissions,
} from "@rolegraph/rbac";
import * as z from "zod/mini";
import { pageOf, paging, type Page } from "../params/common.ts";
import { question, QuestionError } from "../question.ts";
import type { State } from "../state.ts";

const MEMBERS_SHOWN = 50;
const ROUTES_SHOWN = 6;
const RESOURCES_NAMED = 3;

/** A binding, its role, and the feeders from there to where the rules are written. */
export type Route = Pick<Grant, "binding" | "role" | "chains">;

export interface DiffItem {
  readonly subject: Subject;
  /** Absent for cluster-wide access. */
  readonly namespace?: string;
  readonly gained: readonly PolicyRule[];
  readonly lost: readonly PolicyRule[];
}

/** Subjects who gain and lose the same. */
export interface DiffGroup extends Pick<DiffItem, "gained" | "lost"> {
  /** The first few, each with the first few ways by which it gains and loses. */
  readonly members: readonly (Pick<DiffItem, "subject" | "namespace"> & {
    readonly gainedBy: readonly Route[];
    readonly lostBy: readonly Route[];
  })[];
  readonly memberCount: number;
}

export interface DiffSummary extends Page<DiffGroup> {
  readonly sentence: string;
  readonly roles: readonly RoleDiff[];
  /** What becomes of each object of the change. */
  readonly outcomes: readonly Outcome[];
}

export function beforeOf({ before }: State): State {
  if (before) return before;
  throw new QuestionError(
    400,
    "No change is proposed.",
    "Give one with --change or --delete, or on the Changes screen.",
  );
}

const diffOf = memoize((state: State) => diffPolicies(beforeOf(state).policy, state.policy));

/** A few resources are named; many are told by their API groups. */
function permissionsIn(rules: readonly PolicyRule[]): string {
  const wildcards = rules.map(
    ({ verbs, apiGroups = [], resources = [] }) =>
      [verbs, apiGroups, resources].filter((words) => words.includes("*")).length,
  );
  if (rules.some(({ resourceNames }, index) => wildcards[index] === 3 && !resourceNames?.length))
    return "every permission";
  const wild = wildcards.some(Boolean);
  const targets = (name: (group: string, resources: readonly string[]) => string[]): string[] =>
    unique(
      rules.flatMap(({ apiGroups, resources = [] }) => apiGroups?.flatMap((group) => name(group, resources)) ?? "URLs"),
    );
  const resources = targets((group, names) => names.map((each) => formatResource(group, each)));
  const on =
    resources.length <= RESOURCES_NAMED && !resources.some((each) => each.includes("*"))
      ? resources
      : targets((group) => [group === "*" ? "every API group" : group || "core resources"]);
  return `${count(countPermissions(rules), "permission")}${wild ? ", wildcards among them," : ""} on ${joinWords(on, 3)}`;
}

function clause(subjects: readonly SubjectDiff[], side: "gained" | "lost"): string | undefined {
  const affected = subjects.filter((each) => each[side].rules.length > 0);
  if (affected.length === 0) return undefined;
  const people = new Set(affected.map(({ subject }) => subject)).size;
  const scopes = new Set(affected.map(({ namespace }) => namespace));
  const everywhere = scopes.delete(undefined);
  const where = [everywhere && "cluster-wide", scopes.size > 0 && `in ${count(scopes.size, "namespace")}`]
    .filter(Boolean)
    .join(" and ");
  const rules = compact(unique(affected.map((each) => each[side].rules)).flat());
  const verb = (side === "gained" ? "gain" : "lose") + (people === 1 ? "s" : "");
  return `${count(people, "subject")} ${where} ${verb} ${permissionsIn(rules)}`;
}

function sentenceOf({ subjects, roles }: ReturnType<typeof diffPolicies>): string {
  const clauses = [clause(subjects, "gained"), clause(subjects, "lost")].filter(Boolean);
  if (clauses.length > 0) return `${clauses.join("; ")}.`;
  return roles.length > 0
    ? `No subject's access changes, though ${count(roles.length, "role does", "roles do")}.`
    : "No role's and no subject's access changes.";
}

function routesOf(policy: Policy, { matches }: ExtraPermissions): Route[] {
  const firstOfEach = matches.map(({ holding, rules }) => ({
    holding,
    rules: [...new Map(rules.map((each) => [each.origins[0]?.role, each])).values()].slice(0, ROUTES_SHOWN),
  }));
  const routes = grantsOf(policy, firstOfEach).map(({ binding, role, chains, origin }): [string, Route] => [
    keyOf(binding) + keyOf(origin),
    { binding, role, chains },
  ]);
  return [...new Map(routes).values()].slice(0, ROUTES_SHOWN);
}

export const diff = question({
  summary: "What each subject gains and loses in each namespace by the proposed change.",
  params: z.object(paging),
  answer(state, page): Page<DiffItem> & Omit<DiffSummary, keyof Page<unknown>> {
    const found = diffOf(state);
    const items = pageOf(found.subjects, page, ({ gained, lost, ...rest }) => ({
      ...rest,
      gained: gained.rules,
      lost: lost.rules,
    }));
    return { sentence: sentenceOf(found), roles: found.roles, outcomes: state.outcomes ?? [], ...items };
  },
});

export const diffGroups = question({
  summary: "As `diff`, with subjects who gain and lose the same grouped, and the chains by which they do.",
  params: z.object(paging),
  answer(state, page): DiffSummary {
    const found = diffOf(state);
    const ids = new Map<object | string, number>();
    const idOf = ({ rules }: ExtraPermissions): number =>
      getOrCreate(ids, rules, () => getOrCreate(ids, JSON.stringify(rules), () => ids.size));
    const groups = new Map<string, SubjectDiff[]>();
    for (const each of found.subjects)
      getOrCreate(groups, `${idOf(each.gained)}/${idOf(each.lost)}`, () => []).push(each);
    const ordered = [...groups.values()].sort((a, b) => b.length - a.length);
    const items = pageOf(ordered, page, (members) => ({
      gained: members[0]?.gained.rules ?? [],
      lost: members[0]?.lost.rules ?? [],
      memberCount: members.length,
      members: members.slice(0, MEMBERS_SHOWN).map(({ subject, namespace, gained, lost }) => ({
        subject,
        namespace,
        gainedBy: routesOf(state.policy, gained),
        lostBy: routesOf(beforeOf(state).policy, lost),
      })),
    }));
    return { sentence: sentenceOf(found), roles: found.roles, outcomes: state.outcomes ?? [], ...items };
  },
});
