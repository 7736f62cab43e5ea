/** The groups that a user signs in with, as far as the source tells. */
import { append, memoize } from "./collections.ts";
import { AUTHENTICATED, type Identity, signedIn, subjectOfUser } from "./identity.ts";
import { type Policy } from "./policy.ts";
import { compareRefs, keyOf } from "./refs.ts";
import type { AllowedSubject } from "./who-can.ts";

/** On OpenShift, everyone who signs in through its OAuth server, as people do. */
const OAUTH = `${AUTHENTICATED}:oauth`;

const membershipsOf = memoize(({ snapshot }: Policy) => {
  const [groups, users] = [new Map<string, string[]>(), new Map<string, readonly string[]>()];
  for (const group of snapshot.groups ?? []) {
    users.set(group.name, group.users);
    for (const user of group.users) append(groups, user, group.name);
  }
  return { groups, users };
});

/** Undefined if the members are unknown. */
export function membersOf(policy: Policy, group: string): readonly string[] | undefined {
  return membershipsOf(policy).users.get(group);
}

/** The users who are known to be in some group. */
export function knownMembers(policy: Policy): Iterable<string> {
  return membershipsOf(policy).groups.keys();
}

/** Like `signedIn`, with the groups that the user is known to be in. */
export function signedInTo(policy: Policy, user: string | undefined, groups: readonly string[] = []): Identity {
  if (user === undefined) return signedIn(user, groups);
  const usesOauth = !user.startsWith("system:") && policy.bindingsByScope({ groups: [OAUTH] }).length > 0;
  return signedIn(user, [...groups, ...(membershipsOf(policy).groups.get(user) ?? []), ...(usesOauth ? [OAUTH] : [])]);
}

/** Adds the known members of the groups among `holders`. */
export function withMembers(policy: Policy, holders: readonly AllowedSubject[]): readonly AllowedSubject[] {
  if (!policy.snapshot.groups?.length) return holders;
  const all = new Map(holders.map((holder) => [keyOf(holder.subject), holder]));
  for (const { subject: group, matches } of holders.filter(({ subject }) => subject.kind === "Group")) {
    for (const subject of membersOf(policy, group.name)?.map(subjectOfUser) ?? []) {
      const known = all.get(keyOf(subject)) ?? { subject, matches: [], through: group.name };
      all.set(keyOf(subject), { ...known, matches: [...known.matches, ...matches] });
    }
  }
  return [...all.values()].sort((a, b) => compareRefs(a.subject, b.subject));
}
