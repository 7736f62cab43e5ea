import { subjectsInOrder } from "./subjects.ts";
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
  subjectTyped,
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

/** A name without a kind is a ClusterRole's, or that of the one Role or subject that has it. */
function sideOf(policy: Policy, typed: string, namespace: string | undefined): ObjectRef {
  const text = typed.trim();
  if (/^(?:cluster)?role(?:binding)?s?(?:\.[^/]*)?\/|^(?:sa|serviceaccounts?)\/[^/]*$/i.test(text))
    return parseRef(text, namespace);
  const known = subjectsInOrder(policy).map(({ subject }) => subject);
  const isKnown = known.some((each) => qualifiedName(each) === text);
  const role = policy.role(text) ?? policy.snapshot.roles.find((each) => qualifiedName(each) === text);
  if (role?.namespace !== undefined && isKnown)
    throw new UserError(`"${text}" is the name of 2 objects.`, `Write ServiceAccount/${text} or Role/${text}.`);
  if (role) return refOf(role);
  const subject = subjectTyped(text, known);
  // A misspelt role must not pass for a user who has nothing.
  return known.includes(subject) || text.includes(":") ? subject : parseRef(text, namespace);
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
