import {
  ACCESS_LEVELS,
  accessInWords,
  type AccessLevel,
  accountOf,
  canonical,
  isDefaultBinding,
  knownAccountsIn,
  mayExist,
  SUPERUSER_IN_WORDS,
  workloadsByNamespace,
  workloadsOf,
} from "@rolegraph/audit";
import {
  allBindingsFor,
  allNamed,
  AUTHENTICATED,
  bindingsFor,
  compareRefs,
  groupBy,
  identityIn,
  isSubject,
  isSuperuser,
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

const rankOf = (level: AccessLevel | undefined): number =>
  level ? ACCESS_LEVELS.indexOf(level) : ACCESS_LEVELS.length;

/** `named` are the bindings that list the subject here, and `held` all that count for it in that scope. */
function holderOf(
  policy: Policy,
  subject: Subject,
  named: readonly SubjectBinding[],
  held: readonly SubjectBinding[],
  local: boolean,
) {
  const roles = unique([...named, ...held])
    .map((each) => {
      const { level, allows } = accessInWords(policy, [each], local);
      return {
        role: roleRefOf(each.binding),
        binding: refOf(each.binding),
        level,
        allows,
        isNamed: named.includes(each),
      };
    })
    .filter(({ level, isNamed }) => isNamed || level)
    .sort((a, b) => rankOf(a.level) - rankOf(b.level))
    .map(({ isNamed, ...role }) => role);
  const { level, allows, isUnknown } = isSuperuser(identityIn(policy, subject))
    ? SUPERUSER_IN_WORDS
    : accessInWords(policy, held, local);
  return {
    subject,
    level,
    allows,
    unknown: isUnknown || undefined,
    members: membersInWords(policy, subject),
    builtIn: named.every((each) => isDefaultBinding(policy, each)),
    roles: roles.slice(0, ROLES_SHOWN),
    roleCount: roles.length,
  };
}

type Holder = ReturnType<typeof holderOf>;

function holdersIn(policy: Policy, scope: string | undefined): Holder[] {
  // A cluster-wide binding whose role gives nothing inside namespaces is not inherited.
  const counts = (each: SubjectBinding): boolean =>
    each.binding.namespace !== undefined || !each.role || accessInWords(policy, [each], true).level !== undefined;
  const named = namedBy(policy, policy.bindingsIn(scope)).flatMap(({ subjectBindings }) => subjectBindings);
  return [...groupBy(named.filter(counts), ({ subject }) => keyOf(canonical(subject))).values()]
    .map((own) => {
      const subject = canonical((own[0] as SubjectBinding).subject);
      const all = bindingsFor(policy, identityIn(policy, subject), scope).filter(counts);
      const others = all.filter(({ binding }) => !own.some((each) => each.binding === binding));
      return holderOf(policy, subject, own, [...own, ...others], true);
    })
    .sort((a, b) => Number(a.builtIn) - Number(b.builtIn) || rankOf(a.level) - rankOf(b.level));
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

function takesInAllAccounts({ kind, name }: Subject): boolean {
  return kind === "Group" && (name === SERVICE_ACCOUNTS || name === AUTHENTICATED);
}

/** The bindings of the namespace's accounts that lie outside it, one entry for each subject and role. */
function reachingOut(policy: Policy, subjects: readonly Subject[], namespace: string) {
  return subjects
    .flatMap((subject) => {
      const outside = allBindingsFor(policy, withoutImplicitGroups(subject)).filter(
        ({ binding }) => binding.namespace !== namespace,
      );
      // Roles of one name may differ from one namespace to the next.
      const lookOf = (each: SubjectBinding): string =>
        `${each.binding.kind} ${keyOf(each.binding.roleRef)} ${accessInWords(policy, [each], true).allows}`;
      return Array.from(groupBy(outside, lookOf).values(), (held) => {
        const [scopes, first] = [unique(held.flatMap(({ binding }) => binding.namespace ?? [])), held.slice(0, 1)];
        const holder = holderOf(policy, subject, first, first, scopes.length > 0);
        return { ...holder, namespaces: scopes.slice(0, ROLES_SHOWN), namespaceCount: scopes.length };
      });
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
    // `level` and `allows` are of all that the subject holds here. `unknown`: a role's rules are unknown, so there may be more.
    const holder = t.object({
      ...{ subject: t.subject, level, allows: t.text, unknown: t.flag },
      ...{ members: t.maybeText, builtIn: t.boolean, roles, roleCount: t.number },
    });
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
        holders.filter(({ subject }) => takesInAllAccounts(subject) || (homeOf(subject) ?? namespace) !== namespace),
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
