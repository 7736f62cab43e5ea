import { gapsOverAccess } from "./gaps.ts";
import { type Grant, grantsOf } from "./grant.ts";
import { type Identity, isSuperuser } from "./identity.ts";
import type { Gap } from "./model.ts";
import type { Policy } from "./policy.ts";
import { namespaceOf, type Request } from "./rule.ts";
import type { BindingsByScope } from "./subject-index.ts";
import { anyAllows, bindingsFor, matchesAmong } from "./traversal.ts";

/** `unknown`: nothing that was read allows the request, but something unread might. */
export type Verdict = "yes" | "no" | "unknown";

export interface Decision {
  readonly verdict: Verdict;
  /** Allowed as a member of `system:masters`, whatever the grants. */
  readonly superuser: boolean;
  readonly grants: readonly Grant[];
  /** The unread lists that could hold more grants. */
  readonly gaps: readonly Gap[];
}

function allowsIn(
  policy: Policy,
  scopes: BindingsByScope | undefined,
  namespace: string | undefined,
  request: Request,
): boolean {
  return (
    scopes !== undefined &&
    ((namespace !== undefined && anyAllows(policy, scopes.get(namespace), request)) ||
      anyAllows(policy, scopes.get(undefined), request))
  );
}

/** The RBAC authorizer's answer. Identity and request are taken literally, as in a SubjectAccessReview. */
export function verdictOf(policy: Policy, identity: Identity, request: Request): Verdict {
  const { user, groups } = identity;
  const namespace = namespaceOf(request);
  // The user's own bindings come first, and mostly spare looking up the groups.
  if (user !== undefined && allowsIn(policy, policy.bindingsOfUser(user), namespace, request)) return "yes";
  for (const group of groups) if (allowsIn(policy, policy.bindingsOfGroup(group), namespace, request)) return "yes";
  if (isSuperuser(identity)) return "yes";
  // A cloud binds names such as sso:{{SessionName}}.
  if (
    policy.snapshot.memberLists &&
    policy.bindingsByScope({ user, groups: [] }).some((each) => allowsIn(policy, each, namespace, request))
  )
    return "yes";
  return gapsOverAccess(policy, identity, namespace).length > 0 ? "unknown" : "no";
}

/** The verdict with every grant behind it. */
export function decide(policy: Policy, identity: Identity, request: Request): Decision {
  const namespace = namespaceOf(request);
  const subjectBindings = bindingsFor(policy, identity, namespace);
  return {
    verdict: verdictOf(policy, identity, request),
    superuser: isSuperuser(identity),
    grants: grantsOf(policy, matchesAmong(policy, subjectBindings, request)),
    gaps: gapsOverAccess(policy, identity, namespace),
  };
}
