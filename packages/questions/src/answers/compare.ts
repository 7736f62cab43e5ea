import {
  bindingsFor,
  compact,
  EVERYTHING,
  formatRef,
  formatUnbound,
  type Gap,
  hidesIn,
  identityIn,
  isSubject,
  isSuperuser,
  joinWords,
  keyOf,
  namespaceGroupsOf,
  type ObjectRef,
  parseRef,
  plainRulesOf,
  type Policy,
  type PolicyRule,
  qualifiedName,
  refOf,
  sharedRules,
  type Subject,
  subjectOfUser,
  subjectsCalled,
  unboundAmong,
  uncovered,
  unique,
  UserError,
  withinNamespace,
} from "@rolegraph/rbac";
import { findRole } from "../lookup.ts";
import { optional, required } from "../params/common.ts";
import { type Call, question, RBAC_LISTS } from "../question.ts";
import { notesOnNamespace } from "../unknown-namespaces.ts";
import { affectsRules } from "../unread.ts";

/** A name without a kind is a ClusterRole's, an account's user name, or that of the one Role or subject that has it. */
function sideOf(policy: Policy, typed: string, namespace: string | undefined): ObjectRef {
  const text = typed.trim();
  const known = policy.role(text) ?? subjectOfUser(text);
  if (known.kind !== "User") return refOf(known);
  const local = [...policy.snapshot.roles, ...policy.snapshot.serviceAccounts].filter(
    (each) => qualifiedName(each) === text,
  );
  const [only, ...others] = new Map(
    [...subjectsCalled(policy, text), ...local].map((each) => [keyOf(each), each]),
  ).values();
  if (others.length === 0) return only ? refOf(only) : parseRef(text, namespace);
  const choices = [only ?? [], others].flat().map((each) => `${each.kind}/${qualifiedName(each)}`);
  throw new UserError(`"${text}" is the name of ${choices.length} objects.`, `Write ${joinWords(choices, 4, "or")}.`);
}

interface Sides {
  readonly items: readonly (ObjectRef & { readonly only: readonly PolicyRule[] })[];
  readonly both: readonly PolicyRule[];
}

function affectsSides(gap: Gap, { params }: Call<{ namespace?: string }>, { items, both }: Sides): boolean {
  if (gap.type === "discovery") return affectsRules(gap, [...both, ...items.flatMap(({ only }) => only)]);
  if (items.some(isSubject)) return hidesIn(gap, params.namespace);
  return gap.resource === "clusterroles" && items.some(({ kind }) => kind === "ClusterRole");
}

function notesOn(policy: Policy, subject: Subject, namespace: string | undefined): string[] {
  const elsewhere = namespaceGroupsOf(policy, identityIn(policy, subject))
    .flatMap(({ namespaces }) => namespaces)
    .filter((each) => each !== namespace);
  const notes = unboundAmong(policy, [subject]).map((each) => formatUnbound(each));
  if (elsewhere.length > 0)
    notes.push(`${formatRef(subject)} is also bound in ${joinWords(elsewhere, 4)}. Name a namespace to compare that.`);
  return notes;
}

function rulesOf(policy: Policy, ref: ObjectRef, namespace: string | undefined): readonly PolicyRule[] {
  if (ref.kind.endsWith("Binding"))
    throw new UserError("Bindings cannot be compared.", "Name their roles or their subjects.");
  if (!isSubject(ref)) return plainRulesOf(policy, findRole(policy, { role: ref.name, namespace: ref.namespace }));
  if (isSuperuser(identityIn(policy, ref))) return EVERYTHING;
  return bindingsFor(policy, identityIn(policy, ref), namespace).flatMap(({ binding, role }) =>
    (role ? policy.rulesOf(role) : []).flatMap(({ rule }) =>
      binding.namespace === undefined ? rule : withinNamespace(policy.catalog, rule),
    ),
  );
}

export const compare = question({
  summary:
    "Two roles or subjects side by side, each as `NAME`, `KIND/NAME` or `KIND/NAMESPACE/NAME`. Subjects are compared in `namespace`.",
  params: { left: required, right: required, namespace: optional },
  meanings: { left: "One role or subject.", right: "The other role or subject." },
  cost: "quick",
  dependsOn: {
    lists: [...RBAC_LISTS, "discovery", "members"],
    isAffectedBy: affectsSides,
    namespace: ({ namespace }: { namespace?: string }, { items }: { items: readonly ObjectRef[] }) =>
      items.some(isSubject) ? namespace : undefined,
  },
  // `items` has the left and the right side, each with the rules that the other lacks.
  answer: (t) =>
    t.object({ items: t.list(t.object({ ...t.ref.shape, only: t.rules })), both: t.rules, notes: t.texts }),
  handler(state, { left, right, namespace }) {
    const { policy } = state;
    const refs = [left, right].map((text) => sideOf(policy, text, namespace));
    const [first = [], second = []] = refs.map((ref) => rulesOf(policy, ref, namespace));
    const only = [compact(uncovered(first, second)), compact(uncovered(second, first))];

    return {
      items: refs.map((ref, index) => ({ ...ref, only: only[index] ?? [] })),
      both: sharedRules(first, second),
      notes: unique(
        refs
          .filter(isSubject)
          .flatMap((subject) => [...notesOn(policy, subject, namespace), ...notesOnNamespace(state, namespace)]),
      ),
    };
  },
});
