/** The names that Kubernetes and OpenShift give to users and groups, and what was meant by one that is nearly such a name. */
import {
  ANONYMOUS,
  AUTHENTICATED,
  closest,
  MASTERS,
  SERVICE_ACCOUNTS,
  subjectOfUser,
  UNAUTHENTICATED,
  type Subject,
} from "@rolegraph/rbac";

const GROUPS = [
  ...[AUTHENTICATED, `${AUTHENTICATED}:oauth`, UNAUTHENTICATED, MASTERS, SERVICE_ACCOUNTS],
  ...["system:nodes", "system:bootstrappers", "system:monitoring"],
];
const GROUP_PREFIX = /^system:(?:bootstrappers:.+|serviceaccounts:[^:]+)$/;
/** Any spelling of the prefix of accounts' names: with a dash, in another case, singular or plural. */
const ACCOUNT_PREFIX = /^system[:.]service[-_ ]?acc?ounts?(?=$|[:/])/i;

function isWellKnownGroup(name: string): boolean {
  return GROUPS.includes(name) || GROUP_PREFIX.test(name);
}

function spellingMeant(name: string): string {
  const [system = "", word = "", ...rest] = name.split(":");
  const isOfAccounts = ACCOUNT_PREFIX.test(name) || closest(`${system}:${word}`, [SERVICE_ACCOUNTS]) !== undefined;
  if (!isOfAccounts) return isWellKnownGroup(name) ? name : (closest(name, [...GROUPS, ANONYMOUS]) ?? name);
  // The group of a namespace's accounts is plural, and one account's user name is singular.
  const parts = (ACCOUNT_PREFIX.test(name) ? name.replace(ACCOUNT_PREFIX, "").split(/[:/]/).slice(1) : rest).filter(
    (part) => part !== "*",
  );
  return [parts.length === 2 ? "system:serviceaccount" : SERVICE_ACCOUNTS, ...parts].join(":");
}

/** Undefined for a subject that somebody may well be. */
export function subjectMeant(subject: Subject): Subject | undefined {
  if (subject.kind === "ServiceAccount" || !/^s.{4,6}[:.]/i.test(subject.name)) return undefined;
  // OpenShift has a user of this name.
  if (subject.kind === "User" && subject.name === "system:master") return undefined;
  const name = spellingMeant(subject.name);
  const user = subjectOfUser(name);
  if (isWellKnownGroup(name))
    return subject.kind === "Group" && name === subject.name ? undefined : { kind: "Group", name };
  const isWellKnownUser = user.kind === "ServiceAccount" || name === ANONYMOUS;
  return isWellKnownUser && (subject.kind === "Group" || name !== subject.name) ? user : undefined;
}
