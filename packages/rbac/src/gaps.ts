import { RBAC_GROUP, type Binding, type Gap } from "./model.ts";
import type { Policy } from "./policy.ts";
import type { SubjectBinding } from "./subject-index.ts";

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
    ...subjectBindings.map(({ binding, role }) => (role ? undefined : gapOverRoleOf(policy, binding))),
  ]);
  return [...gaps].filter((gap) => gap !== undefined);
}

/** Whether any role or binding could not be read. */
export function lacksRbac({ snapshot }: Policy): boolean {
  return snapshot.gaps.some(({ group, resource }) => group === RBAC_GROUP && resource !== "discovery");
}
