import {
  ACCESS_LEVELS,
  type AccessLevel,
  accountOf,
  canonical,
  isDefaultBinding,
  knownAccountsIn,
  mayExist,
  roleInWords,
  workloadsByNamespace,
  workloadsOf,
} from "@rolegraph/audit";
import {
  allBindingsFor,
  allNamed,
  compareRefs,
  groupBy,
  isSubject,
  keyOf,
  membersInWords,
  memoize,
  namedBy,
  Policy,
  refOf,
  roleRefOf,
  SERVICE_ACCOUNTS,
  type Subject,
  type SubjectBinding,
  unique,
  withoutImplicitGroups,
} from "@rolegraph/rbac";
import { outsideRbacOf, unjudgedIn } from "../doubt-notes.ts";
import { pageOf } from "../page.ts";
import { paging, required } from "../params/common.ts";
import { ALL_LISTS, question } from "../question.ts";
import { notesOnNamespace } from "../unknown-namespaces.ts";

const LISTED = 200;
const ROLES_SHOWN = 6;

/** A subject with the roles that it has in one scope, the strongest first. */
function holderOf(policy: Policy, subject: Subject, held: readonly SubjectBinding[], local: boolean) {
  const rank = (level: AccessLevel | undefined): number =>
    level ? ACCESS_LEVELS.indexOf(level) : ACCESS_LEVELS.length;
  const roles = held.map(({ binding, role }) => ({
    role: roleRefOf(binding),
    binding: refOf(binding),
    ...(role ? roleInWords(policy, role, local) : { level: undefined, allows: "Unknown: the role was not read." }),
  }));
  roles.sort((a, b) => rank(a.level) - rank(b.level));
  const members = membersInWords(policy, subject);
  const builtIn = held.every((each) => isDefaultBinding(policy, each));
  return {
    subject,
    level: roles[0]?.level,
    rank: rank(roles[0]?.level),
    members,
    builtIn,
    roles: roles.slice(0, ROLES_SHOWN),
  };
}

type Holder = Omit<ReturnType<typeof holderOf>, "rank">;

function holdersIn(policy: Policy, scope: string | undefined): Holder[] {
  return (
    namedBy(policy, policy.bindingsIn(scope))
      // A cluster-wide binding whose role gives nothing inside namespaces is not inherited.
      .map(({ subject, subjectBindings }) => ({
        subject,
        held: subjectBindings.filter(
          ({ role }) => scope !== undefined || !role || roleInWords(policy, role, true).level,
        ),
      }))
      .filter(({ held }) => held.length > 0)
      .map(({ subject, held }) => holderOf(policy, canonical(subject), held, true))
      .sort((a, b) => Number(a.builtIn) - Number(b.builtIn) || a.rank - b.rank)
      .map(({ rank, ...holder }) => holder)
  );
}

const inheritedIn = memoize((policy: Policy) => holdersIn(policy, undefined));

/** The namespace of an account, or of a group of accounts. */
function homeOf({ kind, name, namespace }: Subject): string | undefined {
  return kind === "Group"
    ? name.startsWith(`${SERVICE_ACCOUNTS}:`)
      ? name.slice(SERVICE_ACCOUNTS.length + 1)
      : undefined
    : namespace;
}

/** The bindings of the namespace's accounts that lie outside it, one entry for each subject and role. */
function reachingOut(policy: Policy, subjects: readonly Subject[], namespace: string) {
  return subjects
    .flatMap((subject) => {
      const outside = allBindingsFor(policy, withoutImplicitGroups(subject)).filter(
        ({ binding }) => binding.namespace !== namespace,
      );
      return [...groupBy(outside, ({ binding }) => `${binding.kind} ${keyOf(binding.roleRef)}`).values()].map(
        (held) => {
          const scopes = unique(held.flatMap(({ binding }) => binding.namespace ?? []));
          const { rank, ...holder } = holderOf(policy, subject, held.slice(0, 1), scopes.length > 0);
          return { ...holder, namespaces: scopes.slice(0, ROLES_SHOWN), namespaceCount: scopes.length };
        },
      );
    })
    .sort(
      (a, b) => Number(a.builtIn) - Number(b.builtIn) || Number(a.namespaceCount > 0) - Number(b.namespaceCount > 0),
    );
}

export const namespaceQuestion = question({
  summary:
    "One namespace: who can read, change and administer it, its accounts and workloads, and what reaches in and out. `each` caps each list.",
  params: { namespace: required },
  refinements: { each: paging.limit },
  meanings: { namespace: "The namespace to describe.", each: "The most items to give in each list." },
  cost: "quick",
  dependsOn: { lists: ALL_LISTS, namespace: ({ namespace }: { namespace: string }) => namespace },
  warmUp: () => ({ namespace: "default", each: 1 }),
  answer(t) {
    const level = t.optional(t.oneOf(ACCESS_LEVELS));
    const roles = t.list(t.object({ role: t.roleRef, binding: t.bindingRef, level, allows: t.text }));
    const holder = t.object({ subject: t.subject, level, members: t.maybeText, builtIn: t.boolean, roles });
    const holders = t.object(t.page(holder));
    return t.object({
      name: t.text,
      /** Absent if the Namespace object was not read. "" if it enforces no level. */
      podSecurity: t.maybeText,
      /** By the namespace's RoleBindings, and by ClusterRoleBindings. */
      holders,
      inherited: holders,
      /** The accounts of other namespaces among `holders`. */
      reachingIn: holders,
      /** What the namespace's accounts hold elsewhere. With no `namespaces`, cluster-wide. */
      reachingOut: t.object(t.page(t.object({ ...holder.shape, namespaces: t.texts, namespaceCount: t.number }))),
      accounts: t.object(t.page(t.object({ subject: t.subject, exists: t.boolean, workloads: t.list(t.ref) }))),
      /** EKS access policies that count here. */
      outsideRbac: t.list(t.object({ user: t.text, policy: t.accessPolicy })),
      notes: t.texts,
    });
  },
  handler(state, { namespace, each: limit = LISTED }) {
    const { policy } = state;
    const holders = holdersIn(policy, namespace);
    const running = workloadsByNamespace(policy).get(namespace) ?? [];
    const named = allNamed(policy)
      .map(({ subject }) => canonical(subject))
      .filter((subject) => homeOf(subject) === namespace);
    const own = [
      ...new Map(
        [...(knownAccountsIn(policy).get(namespace) ?? []), ...running.map(accountOf), ...named].map((each) => [
          keyOf(each),
          each,
        ]),
      ).values(),
    ]
      .filter(isSubject)
      .sort(compareRefs);
    const accounts = own
      .filter(({ kind }) => kind === "ServiceAccount")
      .map((subject) => ({
        subject,
        exists: mayExist(policy, subject),
        workloads: workloadsOf(policy, subject).map(refOf),
      }));
    const object = policy.snapshot.namespaces.find(({ name }) => name === namespace);
    return {
      name: namespace,
      podSecurity: object && (object.podSecurity ?? ""),
      holders: pageOf(holders, { limit }),
      inherited: pageOf(inheritedIn(policy), { limit }),
      reachingIn: pageOf(
        holders.filter(({ subject }) => (homeOf(subject) ?? namespace) !== namespace),
        { limit },
      ),
      reachingOut: pageOf(reachingOut(policy, own, namespace), { limit }),
      accounts: pageOf(
        accounts.sort((a, b) => b.workloads.length - a.workloads.length),
        { limit },
      ),
      outsideRbac: outsideRbacOf(unjudgedIn(policy, namespace)),
      notes: notesOnNamespace(state, namespace),
    };
  },
});
