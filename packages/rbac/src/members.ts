/** The groups that a user signs in with, as far as the source tells. */
import { append, compareText, groupBy, memoize, unique } from "./collections.ts";
import { count } from "./format.ts";
import {
  AUTHENTICATED,
  type Identity,
  identityOf,
  isImplicitGroup,
  signedIn,
  subjectOfUser,
  userNameOf,
} from "./identity.ts";
import type { Member, Snapshot, SourceLocation, Subject } from "./model.ts";
import { NameTemplates } from "./name-templates.ts";
import { Policy } from "./policy.ts";
import { compareRefs, keyOf } from "./refs.ts";
import type { AllowedSubject } from "./who-can.ts";

/** On OpenShift, everyone who signs in through its OAuth server, as people do. */
const OAUTH = `${AUTHENTICATED}:oauth`;

/** The step "alice is in sre", and where it is written. */
export interface Membership {
  readonly user: string;
  readonly group: string;
  readonly source?: SourceLocation;
}

interface Directory {
  readonly entries: ReadonlyMap<string, readonly Member[]>;
  readonly members: ReadonlyMap<string, readonly string[]>;
  readonly templates: NameTemplates;
  /** The user name of each cloud principal. */
  readonly principals: ReadonlyMap<string | undefined, string>;
}

/** Every entry of every member list, and one for each user of an OpenShift Group. */
export function allMembers({ snapshot: { groups = [], memberLists = [] } }: Policy): Member[] {
  const ofGroups = groups.flatMap(({ name, users, source }) =>
    users.map((user): Member => ({ name: user, groups: [name], source })),
  );
  return [...ofGroups, ...memberLists.flatMap(({ members }) => members)];
}

const directoryOf = memoize((policy: Policy): Directory => {
  const all = allMembers(policy);
  const [entries, members] = [groupBy(all, ({ name }) => name), new Map<string, string[]>()];
  for (const [user, own] of entries)
    for (const group of new Set(own.flatMap((entry) => entry.groups))) append(members, group, user);
  for (const users of members.values()) users.sort(compareText);
  const principals = new Map(
    all.flatMap(({ principal, name }) => (principal === undefined ? [] : [[principal, name] as const])),
  );
  return { entries, members, templates: new NameTemplates(entries.keys()), principals };
});

export function hasMemberLists({ groups, memberLists }: Snapshot): boolean {
  return Boolean(groups?.length || memberLists?.length);
}

/** Undefined if the members are unknown. No list proves a group empty: a certificate may name any group. */
export function membersOf(policy: Policy, group: string): readonly string[] | undefined {
  return directoryOf(policy).members.get(group);
}

/** The users that some member list names. */
export function knownMembers(policy: Policy): Iterable<string> {
  return directoryOf(policy).entries.keys();
}

/** The groups that have a known member. */
export function knownGroups(policy: Policy): Iterable<string> {
  return directoryOf(policy).members.keys();
}

/** What the member lists say of a user, by name or by a template. */
export function entriesOfUser(policy: Policy, user: string): readonly Member[] {
  const { entries, templates, principals } = directoryOf(policy);
  return (
    entries.get(user) ??
    entries.get(principals.get(user) ?? "") ??
    templates.fitting(user).flatMap((name) => entries.get(name) ?? [])
  );
}

export function listedGroupsOf(policy: Policy, user: string): string[] {
  return unique(entriesOfUser(policy, user).flatMap(({ groups }) => groups));
}

export function membershipsOf(policy: Policy, user: string): Membership[] {
  const all = entriesOfUser(policy, user).flatMap(({ groups, source }) =>
    groups.map((group) => ({ user, group, source })),
  );
  return [...groupBy(all, ({ group }) => group).values()].flatMap((same) => same.slice(0, 1));
}

/** A person whom no member list names, though there are lists: someone who has left, or a misspelt name. */
export function isUnlisted(policy: Policy, { kind, name }: Subject): boolean {
  return (
    kind === "User" &&
    !/^(?:system|eks):/.test(name) &&
    hasMemberLists(policy.snapshot) &&
    // A cloud's export alone lists no people.
    (directoryOf(policy).entries.size > 0 || !policy.snapshot.memberLists?.some(({ clouds }) => clouds)) &&
    entriesOfUser(policy, name).length === 0
  );
}

/** Whether nothing tells the groups that this person signs in with. */
export function hasUnknownGroups(policy: Policy, { kind, name }: Subject): boolean {
  return (
    kind === "User" &&
    !/^(?:system|eks):/.test(name) &&
    name !== policy.snapshot.viewer?.user &&
    entriesOfUser(policy, name).length === 0
  );
}

/** The entries of aws-auth that EKS cannot match. They count all the same, since one edit makes them work. */
export function mappingsWithPath({
  snapshot: { memberLists = [] },
}: Policy): { message: string; source?: SourceLocation }[] {
  return memberLists
    .flatMap(({ members }) => members)
    .flatMap(({ name, principal = "", isAccessEntry, source }) => {
      const meant = isAccessEntry ? principal : principal.replace(/(?<=:role\/).*\//, "");
      const message = `The entry of aws-auth for ${name} has a path in its role's ARN, so it matches nobody. Write ${meant}.`;
      return meant === principal ? [] : { message, source };
    });
}

const KUBERNETES_GROUP = /^system:(?:masters|nodes|monitoring|bootstrappers(?::.*)?)$/;

/** Whether this is a group that any person may be in: no list names a member, and it is none of Kubernetes' own. */
export function hasUnknownMembers(policy: Policy, { kind, name }: Subject): boolean {
  return kind === "Group" && !isImplicitGroup(name) && !KUBERNETES_GROUP.test(name) && !membersOf(policy, name);
}

/** Like `signedIn`, with the groups that the user is known to be in. */
export function signedInTo(policy: Policy, name: string | undefined, groups: readonly string[] = []): Identity {
  if (name === undefined) return signedIn(name, groups);
  // A principal's ARN stands for the user that it signs in as.
  const user =
    name.startsWith("arn:") && !directoryOf(policy).entries.has(name)
      ? (directoryOf(policy).principals.get(name) ?? name)
      : name;
  const { viewer } = policy.snapshot;
  if (user === viewer?.user) return signedIn(user, [...groups, ...viewer.groups, ...listedGroupsOf(policy, user)]);
  const usesOauth = !user.startsWith("system:") && policy.bindingsByScope({ groups: [OAUTH] }).length > 0;
  return signedIn(user, [...groups, ...listedGroupsOf(policy, user), ...(usesOauth ? [OAUTH] : [])]);
}

/** What the subject, or any member of it, signs in as, with the groups that member lists add. */
export function identityIn(policy: Policy, subject: Subject): Identity {
  return subject.kind === "Group" ? identityOf(subject) : signedInTo(policy, userNameOf(subject));
}

/** Adds the known members of the groups among `holders`. */
export function withMembers(policy: Policy, holders: readonly AllowedSubject[]): readonly AllowedSubject[] {
  if (!hasMemberLists(policy.snapshot)) return holders;
  const all = new Map(holders.map((holder) => [keyOf(holder.subject), holder]));
  for (const { subject: group, matches } of holders.filter(({ subject }) => subject.kind === "Group")) {
    for (const subject of membersOf(policy, group.name)?.map(subjectOfUser) ?? []) {
      const known = all.get(keyOf(subject)) ?? { subject, matches: [], through: group.name };
      all.set(keyOf(subject), { ...known, matches: [...known.matches, ...matches] });
    }
  }
  return [...all.values()].sort((a, b) => compareRefs(a.subject, b.subject));
}

/** "3 members", or that they are unknown. Undefined for a group that Kubernetes fills by itself. */
export function describeMembers(group: string, members: number | undefined): string | undefined {
  if (members !== undefined) return count(members, "member");
  return isImplicitGroup(group) ? undefined : "members unknown";
}

/** The same for any subject. Undefined for one that is no group. */
export function membersInWords(policy: Policy, { kind, name }: Subject): string | undefined {
  return kind === "Group" ? describeMembers(name, membersOf(policy, name)?.length) : undefined;
}
