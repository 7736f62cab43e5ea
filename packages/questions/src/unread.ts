/** Which gaps bear on an answer. An answer that no gap can change stays certain, so that the warning keeps its meaning. */
import { gapsOverOperators } from "@rolegraph/audit";
import { unjudgedGapOf } from "@rolegraph/clouds";
import {
  allBindingsFor,
  openGaps,
  signedInTo,
  type Gap,
  hidesIn,
  isUrlRequest,
  listOfGap,
  type PolicyRule,
  type Request,
  stepsOf,
  subjectOfUser,
} from "@rolegraph/rbac";
import { changedGapsOf, inputGaps, sliceGaps, type State } from "@rolegraph/sources";
import { unjudgedIn } from "./doubt-notes.ts";
import { ALL_LISTS, type Call, type Question } from "./question.ts";

export function unreadFor(
  dependsOn: Question["dependsOn"],
  states: readonly State[],
  call: Call<Record<string, unknown>>,
  answer: object = {},
): Gap[] {
  const lists: readonly string[] = dependsOn.lists;
  const { user } = call.params;
  // Who is in which group bears on every answer about a person, and on none about an account.
  const needsMembers =
    typeof user === "string"
      ? subjectOfUser(user).kind === "User" && user !== call.policy.snapshot.viewer?.user
      : lists.includes("members");
  const gaps = states
    .flatMap(({ policy }) => [
      ...policy.snapshot.gaps,
      ...(lists.includes("operator") ? gapsOverOperators(policy) : []),
    ])
    .filter((gap) =>
      gap.type === "members"
        ? needsMembers
        : lists.includes(listOfGap(gap) ?? gap.type) && (dependsOn.isAffectedBy?.(gap, call, answer) ?? true),
    );
  const beyondRbac = (answer as { gaps?: readonly Gap[] }).gaps?.filter(({ type }) => type === "access-policy") ?? [];
  const change = dependsOn.isAboutChange ? call.comparison : undefined;
  const { policy: own } = call;
  if (lists.includes("access-policy") && !change && call.params.user === undefined)
    beyondRbac.push(...openGaps(unjudgedIn(own, undefined, true).map(unjudgedGapOf), own.snapshot));
  else if (lists.includes("access-policy") && !change && typeof user === "string")
    beyondRbac.push(
      ...openGaps(
        allBindingsFor(own, signedInTo(own, user)).flatMap(({ binding, role }) =>
          binding.authorizer && !role ? unjudgedGapOf(binding) : [],
        ),
        own.snapshot,
      ),
    );
  const input = dependsOn.lists.length === 0 ? [] : change ? changedGapsOf(change).touched : states.flatMap(inputGaps);
  // Only a slice's own description gets past its refusal while resting on everything.
  const outside = dependsOn.lists === ALL_LISTS ? states.flatMap(({ file }) => sliceGaps(file)) : [];
  return [...gaps, ...beyondRbac, ...input, ...outside];
}

/** For an answer about one ClusterRole, one Role or, without a name, all roles. */
export function affectsRole(gap: Gap, { params }: Call<{ role?: string; namespace?: string }>): boolean {
  if (params.role === undefined) return true;
  return params.namespace === undefined
    ? gap.resource !== "roles"
    : gap.resource === "rolebindings" && hidesIn(gap, params.namespace);
}

function concernsGroups({ group }: Gap, groups: readonly string[]): boolean {
  return group === "*" || groups.includes(group);
}

/** For an answer that names the gaps behind its verdict. The catalogue counts where the resource may be missing from it. */
export function affectsRequest(
  gap: Gap,
  { policy }: Call,
  { gaps, request }: { gaps: readonly Gap[]; request: Request },
): boolean {
  if (gap.type !== "discovery") return gaps.includes(gap);
  return (
    !isUrlRequest(request) &&
    (concernsGroups(gap, [request.group]) || !policy.catalog.find(request.group, request.resource))
  );
}

/** Whether a gap in the catalogue concerns one of these rules. Other gaps always count. */
export function affectsRules(gap: Gap, rules: readonly PolicyRule[]): boolean {
  const groups = rules.flatMap(({ apiGroups = [] }) => apiGroups);
  return gap.type !== "discovery" || concernsGroups(gap, groups);
}

/** A change inside namespaces leaves the roles and bindings of all other namespaces out of play. */
export function affectsChange(gap: Gap, { policy, comparison }: Call): boolean {
  if (gap.type === "discovery")
    return affectsRules(
      gap,
      (comparison?.change?.snapshot ?? policy.snapshot).roles.flatMap(({ rules }) => rules),
    );
  return (
    !comparison?.change ||
    stepsOf(comparison.change).some(({ ref }) => ref.namespace === undefined || hidesIn(gap, ref.namespace))
  );
}
