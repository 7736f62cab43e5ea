/** A name that no binding has gives an empty answer, which must not pass for an all-clear about someone else. */
import { memoize } from "./collections.ts";
import { formatRef, qualifiedName } from "./format.ts";
import { isViewer } from "./gaps.ts";
import { isSuperuser, subjectOfUser, withoutImplicitGroups } from "./identity.ts";
import { entriesOfUser } from "./members.ts";
import type { Subject } from "./model.ts";
import type { Policy } from "./policy.ts";
import { closest } from "./spelling.ts";

export interface UnboundSubject {
  readonly subject: Subject;
  /** A bound subject of the same name and another kind, or of nearly the same name. */
  readonly meant?: Subject;
}

function isBound(policy: Policy, subject: Subject): boolean {
  const identity = withoutImplicitGroups(subject);
  const isMember = identity.user !== undefined && entriesOfUser(policy, identity.user).length > 0;
  return isMember || isSuperuser(identity) || isViewer(policy, identity) || policy.bindingsByScope(identity).length > 0;
}

const mentionedIn = memoize(({ snapshot }: Policy) => snapshot.bindings.flatMap(({ subjects }) => subjects));

/** The bound subjects that go by this name, once for each mention. */
function subjectsCalled(policy: Policy, name: string | undefined): Subject[] {
  return mentionedIn(policy).filter((each) => each.name === name || qualifiedName(each) === name);
}

/** A bound subject of this name, or else of a name that differs by a typo. */
function meantBy(policy: Policy, name: string): Subject | undefined {
  return (
    subjectsCalled(policy, name)[0] ??
    subjectsCalled(policy, closest(name, new Set(mentionedIn(policy).map(qualifiedName))))[0]
  );
}

/** The unbound subjects worth a warning: a likely typo, or all of `subjects` if none is bound. */
export function unboundAmong(policy: Policy, subjects: readonly Subject[]): UnboundSubject[] {
  const unbound = subjects.filter((subject) => !isBound(policy, subject));
  return unbound
    .map((subject) => ({ subject, meant: meantBy(policy, qualifiedName(subject)) }))
    .filter(({ meant }) => meant !== undefined || unbound.length === subjects.length);
}

export function subjectsNamed({ user, group = [] }: { user?: string; group?: readonly string[] }): Subject[] {
  return [
    ...(user === undefined ? [] : [subjectOfUser(user)]),
    ...group.map((name): Subject => ({ kind: "Group", name })),
  ];
}

export function formatUnbound(
  { subject, meant }: UnboundSubject,
  spell: (meant: Subject) => string = formatRef,
): string {
  return `No binding that was read names ${formatRef(subject)}.${meant ? ` Did you mean ${spell(meant)}?` : ""}`;
}
