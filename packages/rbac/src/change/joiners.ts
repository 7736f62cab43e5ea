/** Who gets more by a change of the member lists, and not of any binding. */
import { groupBy, isSameList, memoize } from "../collections.ts";
import { AUTHENTICATED, subjectOfUser, userNameOf } from "../identity.ts";
import { allMembers, entriesOfUser, signedInTo } from "../members.ts";
import { templateOf } from "../name-templates.ts";
import type { Member, SourceLocation, Subject } from "../model.ts";
import { allNamed } from "../named-subjects.ts";
import type { Policy } from "../policy.ts";
import { keyOf } from "../refs.ts";

export interface Joiner {
  /** The user or, where the user name does not tell who signs in, a User named by the cloud principal. */
  readonly subject: Subject;
  /** The users and groups that the joiner signs in as on this side, on the other, and on this side alone. */
  readonly has: readonly Subject[];
  readonly had: readonly Subject[];
  readonly joined: readonly Subject[];
  readonly source?: SourceLocation;
}

/** The `principal` that stands for every role and user of an AWS account. */
export function principalOfAccount(account: string): string {
  return `arn:aws:iam::${account}:*`;
}

export function isWholeAccount({ kind, name }: Subject): boolean {
  return kind === "User" && name === principalOfAccount(name.split(":")[4] ?? "");
}

const groupNamed = (name: string): Subject => ({ kind: "Group", name });

const byPrincipal = memoize((policy: Policy) => groupBy(allMembers(policy), ({ principal }) => principal));

/** A principal has the groups of its own entries, and of those that name its user without a principal. */
function partsOf(policy: Policy, entries: readonly Member[], users: () => readonly Subject[]): Subject[] {
  const parts = entries.flatMap(({ name, groups }) => {
    const shared = entriesOfUser(policy, name).flatMap((each) => (each.principal === undefined ? each.groups : []));
    // Whoever assumes a role picks the session's name, and so is any user that fits the template.
    const template = templateOf(name);
    const canPick = (user: Subject): boolean =>
      template?.matches(user.name) === true && !(template.matchesAll && user.name.startsWith("system:"));
    return [
      subjectOfUser(name),
      ...(template ? users().filter(canPick) : []),
      ...[...groups, ...shared, AUTHENTICATED].map(groupNamed),
    ];
  });
  return [...new Map(parts.map((part) => [keyOf(part), part])).values()];
}

function joinerOf(subject: Subject, has: Subject[], had: Subject[], source?: SourceLocation): Joiner[] {
  const known = new Set(had.map(keyOf));
  // Everybody who can sign in has the same, which is news only where a whole account is let in.
  if (!isWholeAccount(subject)) known.add(keyOf(groupNamed(AUTHENTICATED)));
  const joined = has.filter((part) => !known.has(keyOf(part)));
  return joined.length > 0 ? [{ subject, has, had, joined, source }] : [];
}

function joiningPrincipals(side: Policy, other: Policy): Joiner[] {
  const users = (): Subject[] => allNamed(side).flatMap(({ subject }) => (subject.kind === "User" ? subject : []));
  return [...byPrincipal(side)].flatMap(([principal, entries]) => {
    const [first] = entries;
    if (principal === undefined || !first) return [];
    const namesakes = [side, other].flatMap((policy) => entriesOfUser(policy, first.name));
    const isSole = !templateOf(first.name) && namesakes.every((each) => (each.principal ?? principal) === principal);
    return joinerOf(
      subjectOfUser(isSole ? first.name : principal),
      partsOf(side, entries, users),
      partsOf(other, byPrincipal(other).get(principal) ?? [], users),
      first.source,
    );
  });
}

function joiningUsers(side: Policy, other: Policy): Joiner[] {
  return [...groupBy(byPrincipal(side).get(undefined) ?? [], ({ name }) => name).keys()].flatMap((name) => {
    const subject = subjectOfUser(name);
    const partsIn = (policy: Policy): Subject[] => [subject, ...signedInTo(policy, name).groups.map(groupNamed)];
    return joinerOf(subject, partsIn(side), partsIn(other));
  });
}

const joinersBetween = memoize((side: Policy) =>
  memoize((other: Policy): ReadonlyMap<string, Joiner> => {
    const [one, two] = [side.snapshot, other.snapshot];
    if (isSameList(one.groups ?? [], two.groups ?? []) && isSameList(one.memberLists ?? [], two.memberLists ?? []))
      return new Map();
    // A principal's entry is the later, since it counts the groups of its user's other entries too.
    const all = [...joiningUsers(side, other), ...joiningPrincipals(side, other)];
    return new Map(all.map((joiner) => [userNameOf(joiner.subject), joiner]));
  }),
);

/** Those who sign in as a user or group on `side` and not on `other`, by user name. */
export function joinersOf(side: Policy, other: Policy): ReadonlyMap<string, Joiner> {
  return joinersBetween(side)(other);
}
