/** A name that no binding has gives an empty answer, which must not pass for an all-clear about someone else. */
import {
  closest,
  formatRef,
  isSuperuser,
  literally,
  qualifiedName,
  subjectOfUser,
  type Policy,
  type Subject,
} from "@rolegraph/rbac";

export interface Unbound {
  readonly subject: Subject;
  /** A bound subject of the same name and another kind, or of nearly the same name. */
  readonly meant?: Subject;
}

function isBound(policy: Policy, subject: Subject): boolean {
  const identity = literally(subject);
  return isSuperuser(identity) || policy.holdingsByScope(identity).length > 0;
}

/** The bound subjects that go by this name, or else by one that it may be a slip for. */
export function subjectsCalled({ snapshot }: Policy, name: string): Subject[] {
  const all = snapshot.bindings.flatMap(({ subjects }) => subjects);
  const called = (word: string | undefined): Subject[] =>
    all.filter((each) => each.name === word || qualifiedName(each) === word);
  const exact = called(name);
  return exact.length > 0 ? exact : called(closest(name, new Set(all.map(qualifiedName))));
}

/** It is usual for a user or some groups to have no binding of their own, as long as one of them has. */
export function unboundAmong(policy: Policy, subjects: readonly Subject[]): Unbound[] {
  const unbound = subjects.filter((subject) => !isBound(policy, subject));
  return unbound
    .map((subject) => ({ subject, meant: subjectsCalled(policy, qualifiedName(subject))[0] }))
    .filter(({ meant }) => meant !== undefined || unbound.length === subjects.length);
}

export function subjectsNamed({ user, group = [] }: { user?: string; group?: readonly string[] }): Subject[] {
  return [
    ...(user === undefined ? [] : [subjectOfUser(user)]),
    ...group.map((name): Subject => ({ kind: "Group", name })),
  ];
}

export function formatUnbound({ subject, meant }: Unbound, spell: (meant: Subject) => string = formatRef): string {
  return `No binding that was read names ${formatRef(subject)}.${meant ? ` Did you mean ${spell(meant)}?` : ""}`;
}
