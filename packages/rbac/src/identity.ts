import { unique } from "./collections.ts";
import type { Subject } from "./model.ts";

export const MASTERS = "system:masters";
export const AUTHENTICATED = "system:authenticated";
export const UNAUTHENTICATED = "system:unauthenticated";
export const ANONYMOUS = "system:anonymous";
export const SERVICE_ACCOUNTS = "system:serviceaccounts";

const ACCOUNT_NAME = /^system:serviceaccount:([a-z0-9](?:[-a-z0-9]*[a-z0-9])?):([a-z0-9](?:[-.a-z0-9]*[a-z0-9])?)$/;

/** Who makes a request, with every group spelled out. */
export interface Identity {
  readonly user?: string;
  readonly groups: readonly string[];
}

/** The user name that a User or ServiceAccount subject stands for. */
export function userNameOf({ kind, name, namespace = "" }: Subject): string {
  return kind === "ServiceAccount" ? `system:serviceaccount:${namespace}:${name}` : name;
}

export function subjectOfUser(user: string): Subject {
  const [, namespace, name] = ACCOUNT_NAME.exec(user) ?? [];
  return name === undefined ? { kind: "User", name: user } : { kind: "ServiceAccount", name, namespace };
}

/** The account, for a User that has an account's name. */
export function canonicalSubject(subject: Subject): Subject {
  return subject.kind === "User" && subject.name.startsWith("system:serviceaccount:")
    ? subjectOfUser(subject.name)
    : subject;
}

/** An identity as the API server sees it after authentication: with the groups that it adds by itself. */
export function signedIn(user: string | undefined, groups: readonly string[] = []): Identity {
  const account = user === undefined ? undefined : ACCOUNT_NAME.exec(user)?.[1];
  const all = account === undefined ? [...groups] : [...groups, SERVICE_ACCOUNTS, `${SERVICE_ACCOUNTS}:${account}`];
  // Whoever is in a namespace's group of accounts is an account.
  if (user === undefined && groups.some((group) => group.startsWith(`${SERVICE_ACCOUNTS}:`)))
    all.push(SERVICE_ACCOUNTS);
  if (user === ANONYMOUS) all.push(UNAUTHENTICATED);
  else if (!groups.includes(UNAUTHENTICATED)) all.push(AUTHENTICATED);
  return { user, groups: groups.length === 0 ? all : unique(all) };
}

/** A group that Kubernetes puts identities in by itself. */
export function isImplicitGroup(name: string): boolean {
  return (
    name === UNAUTHENTICATED ||
    name.startsWith(AUTHENTICATED) ||
    name === SERVICE_ACCOUNTS ||
    name.startsWith(`${SERVICE_ACCOUNTS}:`)
  );
}

/** What the subject, or any member of it, signs in as. */
export function identityOf(subject: Subject): Identity {
  return subject.kind === "Group" ? signedIn(undefined, [subject.name]) : signedIn(userNameOf(subject));
}

/** The API server allows `system:masters` everything before it looks at any binding. */
export function isSuperuser({ groups }: Identity): boolean {
  return groups.includes(MASTERS);
}

/** The identity's user or, if it has none, its first group. */
export function subjectOfIdentity({ user, groups }: Identity): Subject {
  return user === undefined ? { kind: "Group", name: groups[0] ?? "" } : subjectOfUser(user);
}

/** The subject alone, without the groups that signing in adds. */
export function withoutImplicitGroups(subject: Subject): Identity {
  return subject.kind === "Group" ? { groups: [subject.name] } : { user: userNameOf(subject), groups: [] };
}

/** Whether `part` is the identity itself, or the identity without its user or without some of its groups. */
export function isPartOf(part: Identity, { user, groups }: Identity): boolean {
  return (part.user ?? user) === user && part.groups.every((group) => groups.includes(group));
}
