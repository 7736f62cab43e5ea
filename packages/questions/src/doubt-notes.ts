/** What would keep a proof from holding is a note on a question about the given objects. */
import { groupsOfUnknownMembers, mayBeInAnyGroup, unknownBindingsAmong } from "@rolegraph/audit";
import {
  type AccessPolicy,
  accessPolicyOf,
  type Binding,
  formatRef,
  type Gap,
  type Identity,
  identityOf,
  isImplicitGroup,
  joinWords,
  openGaps,
  type Policy,
  type Request,
  roleRefOf,
  subjectOfUser,
  unique,
  unjudgedBindings,
  verdictOf,
} from "@rolegraph/rbac";

/** For a request that the identity is refused. Groups that the question names are taken to be all of the user's. */
export function notesOnGroups(policy: Policy, { user, groups }: Identity, request: Request): string[] {
  if (user === undefined || groups.some((name) => !isImplicitGroup(name))) return [];
  const allowed = mayBeInAnyGroup(policy, subjectOfUser(user))
    ? groupsOfUnknownMembers(policy).filter((group) => verdictOf(policy, identityOf(group), request) === "yes")
    : [];
  const names = joinWords(allowed.map(formatRef), 3, "or");
  return allowed.length > 0
    ? [`A member of ${names} may do this, and no member list tells whether ${user} is one.`]
    : [];
}

/** The bindings that may give their subjects anything, in the scopes that `isInScope` picks and cluster-wide. */
export function bindingsToUndefinedRoles(policy: Policy, isInScope: (namespace: string) => boolean): Binding[] {
  if (policy.snapshot.fromCluster) return [];
  const inScope = policy.snapshot.bindings.filter(({ namespace }) => namespace === undefined || isInScope(namespace));
  return unknownBindingsAmong(policy, inScope).flatMap(({ binding, gap }) =>
    !binding.authorizer && !policy.roleOf(binding) && openGaps([gap], policy.snapshot).length > 0 ? binding : [],
  );
}

/** For a list of who has access where `isInScope` says. */
export function notesOnUndefinedRoles(policy: Policy, isInScope: (namespace: string) => boolean): string[] {
  const roles = bindingsToUndefinedRoles(policy, isInScope).map((binding) => formatRef(roleRefOf(binding)));
  return roles.length > 0
    ? [`The manifests bind and do not define ${joinWords(unique(roles), 3)}, so more subjects may be allowed.`]
    : [];
}

/** The bindings that stand for what a cloud allows and that cannot be judged, in a namespace, cluster-wide without one, or anywhere. */
export function unjudgedIn(policy: Policy, namespace: string | undefined, anywhere = false): Binding[] {
  return unjudgedBindings(policy).filter((each) =>
    anywhere ? each.pattern === undefined : (each.namespace ?? namespace) === namespace,
  );
}

export function outsideRbacOf(bindings: readonly Binding[]): { user: string; policy: AccessPolicy }[] {
  return bindings.flatMap((binding) =>
    binding.subjects.map(({ name }) => ({ user: name, policy: accessPolicyOf(binding) })),
  );
}

export function unknownRoleGapsOf(policy: Policy): Gap[] {
  return openGaps(
    unknownBindingsAmong(policy, policy.snapshot.bindings).map(({ gap }) => gap),
    policy.snapshot,
  );
}
