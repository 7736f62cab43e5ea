/** A logged request that no known grant explains was allowed by something unseen, of which a change may take away a part. */
import {
  type Binding,
  bindingsFor,
  type Identity,
  keyOf,
  labelValue,
  namespaceOf,
  plainRulesOf,
  type Policy,
  type Request,
  type Role,
  roleAllows,
  type Subject,
  userNameOf,
  verdictOf,
} from "@rolegraph/rbac";

function lostSubjects(after: Policy, binding: Binding): readonly Subject[] {
  const now = after.binding(binding);
  if (!now || keyOf(now.roleRef) !== keyOf(binding.roleRef)) return binding.subjects;
  const kept = new Set(now.subjects.map(keyOf));
  return binding.subjects.filter((subject) => !kept.has(keyOf(subject)));
}

/** Gives a test for whether such a request may be refused after the change. `hasGroups`: the log names the user's groups. */
export function hiddenLosses(
  before: Policy,
  after: Policy,
): (identity: Identity, request: Request, hasGroups: boolean) => boolean {
  const { fromCluster, gaps, roles, bindings } = before.snapshot;
  const isWhole = fromCluster === true && gaps.length === 0;
  const unbound = bindings
    .map((binding) => ({ binding, subjects: lostSubjects(after, binding) }))
    .filter(({ subjects }) => subjects.length > 0);
  const contentOf = (policy: Policy, role: Role | undefined): string =>
    JSON.stringify(role && [role.labels, role.selectors, plainRulesOf(policy, role)]);
  const edited = isWhole
    ? []
    : roles
        .map((role) => ({ role, now: after.role(role.name, role.namespace) }))
        .filter(
          ({ role, now }) => (role !== now || role.selectors) && contentOf(before, role) !== contentOf(after, now),
        );

  return (identity, request, hasGroups) => {
    if (verdictOf(after, identity, request) === "yes") return false;
    const namespace = namespaceOf(request);
    const applies = (object: Role | Binding): boolean => (object.namespace ?? namespace) === namespace;
    const mayBeUser = (subject: Subject): boolean =>
      subject.kind === "Group"
        ? !hasGroups || identity.groups.includes(subject.name)
        : userNameOf(subject) === identity.user;
    // An aggregated role may have unseen feeders.
    const mayAllow = (role: Role | undefined): boolean =>
      role && roleAllows(before, role, request) ? true : !isWhole && (!role || role.selectors !== undefined);
    // An unseen binding may name the role, and an unseen aggregate may select it by a label.
    const isNarrowed = ({ role, now }: (typeof edited)[number]): boolean => {
      if (!now || Object.entries(role.labels ?? {}).some(([key, value]) => labelValue(now.labels, key) !== value))
        return true;
      if (JSON.stringify(role.selectors) !== JSON.stringify(now.selectors)) return true;
      return roleAllows(before, role, request) && !roleAllows(after, now, request);
    };
    return (
      unbound.some(
        ({ binding, subjects }) => applies(binding) && subjects.some(mayBeUser) && mayAllow(before.roleOf(binding)),
      ) ||
      edited.some((each) => applies(each.role) && mayAllow(each.role) && isNarrowed(each)) ||
      // The change defines a role that the user held unseen.
      (!isWhole &&
        bindingsFor(before, identity, namespace).some(
          ({ binding, role }) => !role && after.roleOf(binding) !== undefined,
        ))
    );
  };
}
