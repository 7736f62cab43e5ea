import { aggregationFindings, type Finding } from "@rolegraph/audit";
import {
  count,
  countPermissions,
  diffPolicies,
  formatRef,
  formatResource,
  gapOverRoleOf,
  hidingGaps,
  joinWords,
  keyOf,
  memoize,
  type PolicyRule,
  type Role,
  roleRefOf,
  type SubjectDiff,
  uncovered,
  unique,
} from "@rolegraph/rbac";
import type { Comparison } from "@rolegraph/sources";
import { pageOf, remembering } from "../page.ts";
import { optional, paging } from "../params/common.ts";
import { namespaceFilter, namespacePatterns } from "../params/namespace.ts";
import { question, RBAC_LISTS, requireComparison } from "../question.ts";
import { affectsChange, unreadFor } from "../unread.ts";

const RESOURCES_NAMED = 3;
export const DIFF_DEPENDS_ON = {
  lists: [...RBAC_LISTS, "discovery", "members"],
  isAboutChange: true,
  isAffectedBy: affectsChange,
  namespacePatterns,
} as const;

/** `namespace` has patterns. What changes cluster-wide changes in every namespace, so it is always kept. */
export const diffParams = { namespace: optional };

const differenceOf = memoize(({ before, after }: Comparison) => diffPolicies(before.policy, after.policy));

function wildcardsIn({ verbs, apiGroups = [], resources = [] }: PolicyRule): number {
  return [verbs, apiGroups, resources].filter((words) => words.includes("*")).length;
}

/** A few resources are named; many are told by their API groups. */
function permissionsIn(rules: readonly PolicyRule[]): string {
  const wildcards = rules.map(wildcardsIn);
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
  const verb = (side === "gained" ? "gain" : "lose") + (people === 1 ? "s" : "");
  const lead = `${count(people, "subject")} ${where} ${verb}`;
  const lists = unique(affected.map((each) => each[side].rules));
  const weightOf = (rules: readonly PolicyRule[]): number =>
    countPermissions(rules) + 1e6 * Math.max(...rules.map(wildcardsIn));
  const most = lists.reduce((best, each) => (weightOf(each) > weightOf(best) ? each : best));
  const isSame = lists.every(
    (each) => each === most || (uncovered(each, most).length === 0 && uncovered(most, each).length === 0),
  );
  if (isSame) return `${lead} ${permissionsIn(most)}`;
  // A sum over subjects would read as what each of them gets.
  const { subject, namespace } = affected.find((each) => each[side].rules === most) as SubjectDiff;
  return `${lead} different permissions (the most: ${permissionsIn(most)}, for ${formatRef(subject)}${namespace && (everywhere || scopes.size > 1) ? ` in ${namespace}` : ""})`;
}

function sentenceOf({ subjects, roles }: ReturnType<typeof diffPolicies>, isWhole: boolean): string {
  const clauses = [clause(subjects, "gained"), clause(subjects, "lost")].filter(Boolean);
  const nobody =
    roles.length > 0
      ? `No subject's access changes, though ${count(roles.length, "role does", "roles do")}`
      : "No role's and no subject's access changes";
  const sentence = clauses.join("; ") || nobody;
  return isWhole ? `${sentence}.` : `Among what could be read: ${sentence.replace(/^No/, "no")}.`;
}

/** A new binding to a role that was not read gives something, and what is unknown. */
function unreadRolesIn({ after: { policy }, change }: Comparison): string {
  const unread = (change?.snapshot.bindings ?? []).filter(
    (binding) => !policy.roleOf(binding) && gapOverRoleOf(policy, binding),
  );
  const roles = unique(unread.map((binding) => formatRef(roleRefOf(binding))));
  return roles.length === 0 ? "" : ` The change also binds ${joinWords(roles, 3)}, whose rules could not be read.`;
}

/** Labels and selectors that the change adds in vain. They are the usual cause of an unexpected "no change". */
function hintsOn({ before, after }: Comparison): Finding[] {
  const isSuspect = (role: Role): boolean =>
    (role.labels !== undefined || role.selectors !== undefined) &&
    !role.builtIn &&
    role !== before.policy.role(role.name, role.namespace) &&
    (role.selectors !== undefined || after.policy.graph.fedBy(role).length === 0);
  if (!after.policy.snapshot.roles.some(isSuspect)) return [];
  const keyOfFinding = ({ object, message }: Finding): string => keyOf(object) + message;
  const known = new Set(aggregationFindings(before.policy).map(keyOfFinding));
  return aggregationFindings(after.policy).filter((each) => !known.has(keyOfFinding(each)));
}

/** Such a gain shows in `default`, and may be applied to any namespace. */
function isUnplaced({ namespace, gained }: SubjectDiff): boolean {
  return (
    namespace === "default" &&
    gained.matches.some(({ subjectBinding, rules }) => rules.length > 0 && subjectBinding.binding.unplaced)
  );
}

export const diffOf = remembering((comparison: Comparison, patterns: string | undefined) => {
  const { before, after, outcomes = [] } = comparison;
  const [whole, isPicked] = [differenceOf(comparison), namespaceFilter(patterns)];
  const isKept = ({ namespace }: { namespace?: string }): boolean =>
    namespace === undefined || !isPicked || isPicked(namespace);
  const [subjects, roles] = [
    whole.subjects.filter((each) => isKept(each) || isUnplaced(each)),
    whole.roles.filter(isKept),
  ];
  const sentence = (isWhole: boolean): string =>
    (patterns === undefined ? "" : `As far as it concerns ${patterns}: `) + sentenceOf({ subjects, roles }, isWhole);
  const call = { policy: after.policy, params: {}, comparison };
  const isWhole = hidingGaps(unreadFor(DIFF_DEPENDS_ON, [before, after], call)).length === 0;
  const howMany = (side: "gained" | "lost"): number =>
    new Set(subjects.filter((each) => each[side].rules.length > 0).map(({ subject }) => subject)).size;
  return {
    subjects,
    gainers: howMany("gained"),
    losers: howMany("lost"),
    sentence: sentence(isWhole) + unreadRolesIn(comparison),
    roles,
    outcomes,
    hints: hintsOn(comparison),
  };
});

export const diff = question({
  summary: "What each subject gains and loses in each namespace by the proposed change.",
  params: diffParams,
  refinements: paging,
  cost: "slow",
  dependsOn: DIFF_DEPENDS_ON,
  answer(t) {
    const rules = { gained: t.rules, lost: t.rules };
    return t.object({
      sentence: t.text,
      /** How many subjects gain something, and how many lose something. */
      gainers: t.number,
      losers: t.number,
      /** New findings on aggregation labels and selectors, which make a change give less than was meant. */
      hints: t.list(t.finding),
      roles: t.list(t.object({ ...t.roleRef.shape, ...rules, addedFeeders: t.texts, removedFeeders: t.texts })),
      outcomes: t.list(t.object({ ...t.ref.shape, outcome: t.outcome, reason: t.maybeText })),
      ...t.page(t.object({ ...t.scoped, ...rules })),
    });
  },
  handler(_, page, comparison) {
    const { subjects, ...overview } = diffOf(requireComparison(comparison), page.namespace);
    return {
      ...overview,
      ...pageOf(subjects, page, (each) => ({ ...each, gained: each.gained.rules, lost: each.lost.rules })),
    };
  },
});
