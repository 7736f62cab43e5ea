import { type Identity, isPartOf } from "./identity.ts";
import type { Binding, Gap, Role } from "./model.ts";
import type { Policy } from "./policy.ts";
import type { SubjectBinding } from "./subject-index.ts";
import { bindingsFor } from "./traversal.ts";

/** The gap that hides a resource's objects in a namespace or, without one, anywhere. */
export function gapOver(policy: Policy, resource: string, namespace?: string): Gap | undefined {
  return policy.snapshot.gaps.find(
    (gap) => gap.resource === resource && !(namespace !== undefined && gap.readIn?.includes(namespace)),
  );
}

/** The gap in which a binding's absent role may lie. */
export function gapOverRoleOf(policy: Policy, { roleRef, namespace }: Binding): Gap | undefined {
  return roleRef.kind === "Role" ? gapOver(policy, "roles", namespace) : gapOver(policy, "clusterroles");
}

/** An aggregated role may have unread feeders, unless a cluster has stored its rules. */
function isFullyRead(role: Role | undefined): boolean {
  return role !== undefined && (!role.selectors || role.stored === "live");
}

/** The unread lists that could add to what these bindings allow in a namespace or, without one, cluster-wide. */
export function gapsAffecting(
  policy: Policy,
  subjectBindings: readonly Pick<SubjectBinding, "binding" | "role">[],
  namespace: string | undefined,
): Gap[] {
  if (policy.snapshot.gaps.length === 0) return [];
  const gaps = new Set([
    gapOver(policy, "clusterrolebindings"),
    namespace === undefined ? undefined : gapOver(policy, "rolebindings", namespace),
    ...subjectBindings.map(({ binding, role }) => (isFullyRead(role) ? undefined : gapOverRoleOf(policy, binding))),
  ]);
  return [...gaps].filter((gap) => gap !== undefined);
}

export function isViewer({ snapshot: { viewer } }: Policy, identity: Identity): boolean {
  return viewer !== undefined && isPartOf(identity, viewer);
}

/** The unread lists that could give the identity more in a namespace or, without one, cluster-wide. */
export function gapsOverAccess(policy: Policy, identity: Identity, namespace: string | undefined): Gap[] {
  if (policy.snapshot.gaps.length === 0 || isViewer(policy, identity)) return [];
  return gapsAffecting(policy, bindingsFor(policy, identity, namespace), namespace);
}

/** The gaps that may hide objects. A part of the API catalogue hides none, so it makes no "none" or count uncertain. */
export function hidingGaps(gaps: readonly Gap[]): Gap[] {
  return gaps.filter(({ resource }) => resource !== "discovery");
}

/** Whether the gap hides objects in the namespace. Cluster-scoped lists count everywhere, the others only there. */
export function hidesIn(gap: Gap, namespace: string | undefined): boolean {
  const isClusterScoped = gap.resource.startsWith("cluster") || gap.resource === "namespaces";
  return isClusterScoped || (namespace !== undefined && !gap.readIn?.includes(namespace));
}

const LISTS = [
  "clusterroles",
  "roles",
  "clusterrolebindings",
  "rolebindings",
  "namespaces",
  "serviceaccounts",
  "discovery",
  "input",
  "namespace",
  "members",
  "access-policy",
] as const;

/** `workloads` stands for all kinds that run pods. */
export type GapList = (typeof LISTS)[number] | "workloads";

/** Whether the gap is a list that a cluster refused or failed to give, which more rights could close. */
export function isListGap(gap: Gap): boolean {
  return !["discovery", "input", "namespace", "members", "access-policy"].includes(gap.resource);
}

export function listOfGap({ resource }: Gap): GapList {
  return LISTS.find((list) => list === resource) ?? "workloads";
}
