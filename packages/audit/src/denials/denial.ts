import { type PolicyRule, type Request, type Subject } from "@rolegraph/rbac";

export const DENIAL_KINDS = ["request", "escalation", "hidden", "invalid", "other", "unknown"] as const;

/** What one of Kubernetes' refusals says. */
export interface Denial {
  /** The message alone, without the log around it. Reading it again gives the same denial. */
  readonly text: string;
  /**
   * `hidden`: an RBAC permission is missing, and the message does not say whose. `invalid`: an RBAC object was refused
   * for its content. `other`: known not to be RBAC's. `unknown`: cut off, or in a wording that is not known here.
   */
  readonly kind: (typeof DENIAL_KINDS)[number];
  readonly user?: string;
  readonly groups?: readonly string[];
  readonly request?: Request;
  /** Requests of which any one would do in place of `request`. */
  readonly alternatives?: readonly Request[];
  readonly rules?: readonly PolicyRule[];
  /** The permission is wanted in a namespace, whether or not the message names one. */
  readonly namespaced?: boolean;
  readonly namespace?: string;
  /** The message does not tell a request in one namespace from one in all. */
  readonly scopeUnknown?: boolean;
  /** The permission is on the finalizers of an owner that the message does not name. */
  readonly needsOwner?: boolean;
  /** In the place of each resource, `rules` and `request` have its kind. */
  readonly namesKinds?: boolean;
  /** A proxy asks for this permission before it serves a request of its own, so the resource need not exist. */
  readonly isOfProxy?: boolean;
  /** The service account that a pod was refused for want of. */
  readonly absentAccount?: Subject;
  readonly explanation?: string;
}
