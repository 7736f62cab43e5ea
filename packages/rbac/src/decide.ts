import { gapsOverAccess } from "./gaps.ts";
import { type Grant, grantsOf } from "./grant.ts";
import { type Identity, isSuperuser } from "./identity.ts";
import type { Gap } from "./model.ts";
import type { Policy } from "./policy.ts";
import { namespaceOf, type Request } from "./rule.ts";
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

/** The RBAC authorizer's answer. Identity and request are taken literally, as in a SubjectAccessReview. */
export function verdictOf(policy: Policy, identity: Identity, request: Request): Verdict {
  if (isSuperuser(identity)) return "yes";
  const namespace = namespaceOf(request);
  for (const scopes of policy.bindingsByScope(identity)) {
    if (namespace !== undefined && anyAllows(policy, scopes.get(namespace), request)) return "yes";
    if (anyAllows(policy, scopes.get(undefined), request)) return "yes";
  }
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
