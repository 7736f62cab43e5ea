/** The vertices and edges of the escalation graph. */
import { type Identity, type Subject, subjectOfIdentity } from "@rolegraph/rbac";
import type { HeldCapability } from "../risks/held-capability.ts";
import type { StepTarget } from "../risks/step-target.ts";

/** The id of a vertex that is in no graph, such as the goal of one search. */
export const OUTSIDE = -1;

export interface Vertex {
  /** Its place in the graph's `vertices`, or `OUTSIDE`. */
  readonly id: number;

  /** Absent for an identity that was typed in, and for a member. */
  readonly target?: StepTarget;
  readonly identity?: Identity;
  /** A person with the groups that they sign in with. Whoever impersonates the user gets none of those. */
  readonly member?: Subject;
  /** It stands for another vertex on one way that joins the rights of two identities, and leads nowhere else. */
  readonly isCopy?: boolean;
  readonly into: Edge[];
  readonly out: Edge[];
  /** What the identity or role holds, once its steps have been followed. */
  capabilities?: readonly HeldCapability[];
}

/** An edge without `capability` is no step: a member of a set is chosen, or an identity is in a group. */
export interface Edge {
  readonly from: Vertex;
  readonly to: Vertex;
  readonly capability?: HeldCapability;
  /** The step takes the rights of both. */
  readonly joins?: readonly Subject[];
}

/** The subject that a vertex stands for, if it is one. */
export function subjectAt({ target, identity, member }: Vertex): Subject | undefined {
  return target?.type === "subject" ? target.subject : identity ? subjectOfIdentity(identity) : member;
}

export function isSet({ target }: Vertex): boolean {
  return target?.type === "accounts" || target?.type === "anyone";
}
