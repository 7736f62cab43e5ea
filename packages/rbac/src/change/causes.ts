/** Which changed object lies behind each gain and loss. */
import { getOrCreate, memoize, unique } from "../collections.ts";
import { compact, sharedRules } from "../covers.ts";
import { userNameOf } from "../identity.ts";
import { membershipsOf } from "../members.ts";
import type { Binding, Declared, ObjectRef, PolicyRule, RbacObject, Role } from "../model.ts";
import type { Policy } from "../policy.ts";
import { keyOf } from "../refs.ts";
import { ruleKey } from "../rule.ts";
import type { SubjectBinding } from "../subject-index.ts";
import type { SubjectDiff } from "./diff.ts";
import { joinersOf } from "./joiners.ts";

export interface Cause {
  /** A role or a binding, or the group or user name that someone has joined or left. */
  readonly object: ObjectRef & Declared;
  readonly side: "gained" | "lost";
  readonly members: readonly SubjectDiff[];
  /** All that any of the members gains or loses through the object. */
  rules(): readonly PolicyRule[];
}

function contentOfRole(role: Role | undefined): string {
  return JSON.stringify(
    role && [role.selectors ? role.selectors : role.rules.map(ruleKey), Object.entries(role.labels ?? {}).sort()],
  );
}

/** The causes of what `policy` gives beyond `other`. */
function causesOnSide(policy: Policy, other: Policy, subjects: readonly SubjectDiff[], side: Cause["side"]): Cause[] {
  if (subjects.every((each) => each[side].rules.length === 0)) return [];
  const kept = new Set(other.snapshot.bindings);
  const byName = memoize((bindings: readonly Binding[]) => new Map(bindings.map((each) => [each.name, each])));
  const subjectKeys = memoize((binding: Binding) => new Set(binding.subjects.map(keyOf)));
  const isChanged = memoize(
    (role: Role) => contentOfRole(role) !== contentOfRole(other.role(role.name, role.namespace)),
  );
  const causeOf = ({ binding, subject, role }: SubjectBinding, origin: Role): RbacObject => {
    const namesake = kept.has(binding) ? binding : byName(other.bindingsIn(binding.namespace)).get(binding.name);
    if (!role || !namesake) return binding;
    if (
      namesake !== binding &&
      (keyOf(namesake.roleRef) !== keyOf(binding.roleRef) || !subjectKeys(namesake).has(keyOf(subject)))
    )
      return binding;
    if (isChanged(origin)) return origin;
    // The rule was there before, so a label or selector on its way has changed.
    const between = policy
      .chains(role, origin)
      .chains.flat()
      .flatMap((name) => policy.role(name) ?? []);
    return [role, ...between].findLast(isChanged) ?? origin;
  };

  const groups = new Map<string, Cause["object"]>();
  const joinedGroup = ({ subject }: SubjectDiff, { subject: named }: SubjectBinding): Cause["object"] | undefined => {
    const joiner = subject.kind === "Group" ? undefined : joinersOf(policy, other).get(userNameOf(subject));
    if (!joiner || (named.kind !== "Group" && userNameOf(named) === userNameOf(subject))) return undefined;
    const source =
      joiner.source ?? membershipsOf(policy, userNameOf(subject)).find(({ group }) => group === named.name)?.source;
    return getOrCreate(groups, keyOf(named), () => ({ ...named, source }));
  };
  const found = new Map<Cause["object"], { members: Set<SubjectDiff>; given: Set<PolicyRule> }>();
  for (const member of subjects) {
    for (const { subjectBinding, rules } of member[side].matches) {
      for (const { rule, origins } of rules) {
        for (const origin of origins) {
          const { members, given } = getOrCreate(
            found,
            joinedGroup(member, subjectBinding) ?? causeOf(subjectBinding, origin.role),
            () => ({
              members: new Set<SubjectDiff>(),
              given: new Set<PolicyRule>(),
            }),
          );
          members.add(member);
          given.add(rule);
        }
      }
    }
  }
  const causeCounts = new Map<SubjectDiff, number>();
  for (const { members } of found.values())
    for (const member of members) causeCounts.set(member, (causeCounts.get(member) ?? 0) + 1);
  return [...found].map(([object, { members, given }]) => ({
    object,
    side,
    members: [...members],
    rules() {
      const all = rulesOfAll([...members], side);
      // Mostly the object is all that changed for its members.
      return [...members].every((member) => causeCounts.get(member) === 1) ? all : sharedRules([...given], all);
    },
  }));
}

/** All that any of the subjects gains, or loses. */
export function rulesOfAll(subjects: readonly SubjectDiff[], side: Cause["side"]): readonly PolicyRule[] {
  const lists = unique(subjects.map((each) => each[side].rules));
  return lists.length > 1 ? compact(lists.flat()) : (lists[0] ?? []);
}

/** A subject who gains through two objects is a member of both. */
export function causesOf(before: Policy, after: Policy, subjects: readonly SubjectDiff[]): Cause[] {
  return subjects.length === 0
    ? []
    : [...causesOnSide(after, before, subjects, "gained"), ...causesOnSide(before, after, subjects, "lost")];
}
