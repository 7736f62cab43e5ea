import { Glob } from "./glob.ts";
import { type Identity, isPartOf } from "./identity.ts";
import { type Binding, type Gap, GAP_TYPES, type GapType, type Role, type Snapshot } from "./model.ts";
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
  return role !== undefined && !role.incomplete && (!role.selectors || role.stored === "live");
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
  return gaps.filter(({ type }) => type !== "discovery");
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
] as const;

/** The list that the gap is in. `workloads` stands for all kinds that run pods. Undefined for a gap of another type. */
export function listOfGap({ type, resource }: Gap): (typeof LISTS)[number] | "workloads" | undefined {
  return type === "list" ? (LISTS.find((list) => list === resource) ?? "workloads") : undefined;
}

export function isInputGap({ resource }: Gap): boolean {
  return resource === "input";
}

/** A gap that is no list. */
export function gapOf(type: Exclude<GapType, "list">, reason: string, details?: Partial<Gap>): Gap {
  const isOwnResource =
    type === "discovery" ||
    type === "namespace" ||
    type === "members" ||
    type === "access-policy" ||
    type === "operator" ||
    type === "audit-log";
  return { type, resource: isOwnResource ? type : "input", group: "", reason, ...details };
}

/** Snapshots, links and histories of release 0.1.0 hold gaps without a type. */
export function withGapType(gap: Omit<Gap, "type"> & Partial<Gap>): Gap {
  const type =
    gap.type ?? GAP_TYPES.find((each) => each === gap.resource) ?? (gap.resource === "input" ? "unreadable" : "list");
  return { type, ...gap };
}

/** Without those that rolegraph.yaml closes. */
export function openGaps(gaps: readonly Gap[], { closed }: Pick<Snapshot, "closed">): Gap[] {
  const globs = closed?.patterns.map((pattern) => new Glob(pattern)) ?? [];
  return gaps.filter(({ names = [] }) => !names.some((name) => globs.some((glob) => glob.matches(name))));
}
