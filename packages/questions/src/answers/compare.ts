import {
  bindingsFor,
  compact,
  EVERYTHING,
  formatRef,
  identityOf,
  isSubject,
  isSuperuser,
  joinWords,
  keyOf,
  namespaceGroupsOf,
  refOf,
  uncovered,
  UserError,
  withinNamespace,
  type ObjectRef,
  type Policy,
  type PolicyRule,
  type Subject,
} from "@rolegraph/rbac";
import { optional, required } from "../params/common.ts";
import { findRole, parseRef } from "../params/lookup.ts";
import { formatUnbound, subjectsCalled, unboundAmong } from "../params/unbound.ts";
import { question, RBAC_LISTS } from "../question.ts";

/** A bare name is a ClusterRole's, or the one subject's that has it. */
function sideOf(policy: Policy, text: string, namespace: string | undefined): ObjectRef {
  const role = policy.role(text);
  if (role) return refOf(role);
  const [subject, ...others] = subjectsCalled(policy, text);
  return subject && others.every((each) => keyOf(each) === keyOf(subject)) ? refOf(subject) : parseRef(text, namespace);
}

function notesOn(policy: Policy, subject: Subject, namespace: string | undefined): string[] {
  const elsewhere = namespaceGroupsOf(policy, identityOf(subject))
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
  if (!isSubject(ref))
    return policy.rulesOf(findRole(policy, { role: ref.name, namespace: ref.namespace })).map(({ rule }) => rule);
  if (isSuperuser(identityOf(ref))) return EVERYTHING;
  return bindingsFor(policy, identityOf(ref), namespace).flatMap(({ binding, role }) =>
    (role ? policy.rulesOf(role) : []).flatMap(({ rule }) =>
      binding.namespace === undefined ? rule : withinNamespace(policy.catalog, rule),
    ),
  );
}

export const compare = question({
  summary:
    "Two roles or subjects side by side, each as `NAME`, `KIND/NAME` or `KIND/NAMESPACE/NAME`. Subjects are compared in `namespace`.",
  params: { left: required, right: required, namespace: optional },
  cost: "quick",
  dependsOn: { lists: [...RBAC_LISTS, "discovery"] },
  // `items` has the left and the right side, each with the rules that the other lacks.
  answer: (t) =>
    t.object({ items: t.list(t.object({ ...t.ref.shape, only: t.rules })), both: t.rules, notes: t.texts }),
  handler({ policy }, { left, right, namespace }) {
    const refs = [left, right].map((text) => sideOf(policy, text, namespace));
    const [first = [], second = []] = refs.map((ref) => rulesOf(policy, ref, namespace));
    const only = [compact(uncovered(first, second)), compact(uncovered(second, first))];
    const shared = (own: readonly PolicyRule[], other: readonly PolicyRule[]): PolicyRule[] =>
      own.flatMap((rule) => uncovered([rule], uncovered([rule], other)));
    return {
      items: refs.map((ref, index) => ({ ...ref, only: only[index] ?? [] })),
      both: compact([...shared(first, second), ...shared(second, first)]),
      notes: refs.filter(isSubject).flatMap((subject) => notesOn(policy, subject, namespace)),
    };
  },
});
