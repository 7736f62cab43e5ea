import {
  compact,
  count,
  countPermissions,
  diffPolicies,
  formatResource,
  joinWords,
  memoize,
  unique,
  type PolicyRule,
  type SubjectDiff,
} from "@rolegraph/rbac";
import type { Comparison } from "@rolegraph/sources";
import { pageOf, paging } from "../params/common.ts";
import { question, RBAC_LISTS, requireComparison } from "../question.ts";

const RESOURCES_NAMED = 3;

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

export const diffOf = memoize(({ before, after, outcomes = [] }: Comparison) => {
  const { subjects, roles } = diffPolicies(before.policy, after.policy);
  return { subjects, sentence: sentenceOf({ subjects, roles }), roles, outcomes };
});

export const diff = question({
  summary: "What each subject gains and loses in each namespace by the proposed change.",
  params: {},
  refinements: paging,
  cost: "quick",
  dependsOn: { lists: [...RBAC_LISTS, "discovery"] },
  answer(t) {
    const rules = { gained: t.rules, lost: t.rules };
    return t.object({
      sentence: t.text,
      roles: t.list(t.object({ ...t.roleRef.shape, ...rules, addedFeeders: t.texts, removedFeeders: t.texts })),
      outcomes: t.list(t.object({ ...t.ref.shape, outcome: t.outcome, reason: t.maybeText })),
      ...t.page(t.object({ ...t.scoped, ...rules })),
    });
  },
  handler(_, page, comparison) {
    const { subjects, ...overview } = diffOf(requireComparison(comparison));
    return {
      ...overview,
      ...pageOf(subjects, page, (each) => ({ ...each, gained: each.gained.rules, lost: each.lost.rules })),
    };
  },
});
