import { gapsAffecting } from "./gaps.ts";
import { grantsOf, type Grant } from "./grant.ts";
import { isSuperuser, type Identity } from "./identity.ts";
import type { Gap } from "./model.ts";
import type { Policy } from "./policy.ts";
import { namespaceOf, type Request } from "./rule.ts";
import { holdingsOf, matchesAmong, roleAllows } from "./traversal.ts";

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
  const holdings = holdingsOf(policy, identity, namespace);
  for (const { role } of holdings) if (roleAllows(policy, role, request)) return "yes";
  return gapsAffecting(policy, holdings, namespace).length > 0 ? "unknown" : "no";
}

/** The verdict with every grant behind it. */
export function decide(policy: Policy, identity: Identity, request: Request): Decision {
  const namespace = namespaceOf(request);
  const holdings = holdingsOf(policy, identity, namespace);
  return {
    verdict: verdictOf(policy, identity, request),
    superuser: isSuperuser(identity),
    grants: grantsOf(policy, matchesAmong(policy, holdings, request)),
    gaps: gapsAffecting(policy, holdings, namespace),
  };
}
