/** Bindings whose effect the manifests do not tell. A question about the given objects can leave them aside, and a proof cannot. */
import { unjudgedGapOf } from "@rolegraph/clouds";
import {
  type Binding,
  formatRef,
  type Gap,
  gapOf,
  memoize,
  Policy,
  type Role,
  roleRefOf,
  uncovered,
} from "@rolegraph/rbac";

export interface UnknownBinding {
  readonly binding: Binding;
  readonly gap: Gap;
}

/** The API server gives a default role its rules and selectors back at every start, unless the role is protected. */
function isRestored(role: Role, original: Role): boolean {
  if (original === role || role.protected) return false;
  return original.selectors
    ? !original.selectors.every((one) => role.selectors?.some((other) => JSON.stringify(one) === JSON.stringify(other)))
    : uncovered(original.rules, role.rules).length > 0;
}

/** In a cluster, an absent role is known not to exist. Gaps that rolegraph.yaml closes are among them: see `openGaps`. */
export function unknownBindingsAmong(policy: Policy, bindings: readonly Binding[]): UnknownBinding[] {
  const outside = bindings.flatMap((binding) =>
    binding.authorizer && !policy.roleOf(binding) ? { binding, gap: unjudgedGapOf(binding) } : [],
  );
  if (policy.snapshot.fromCluster) return outside;
  const restored = new Set(
    policy.defaults.roles.flatMap((original) => {
      const role = policy.role(original.name, original.namespace);
      return role && isRestored(role, original) ? role : [];
    }),
  );
  const isInDoubt = (binding: Binding): boolean => {
    const role = policy.roleOf(binding);
    return !binding.authorizer && (!role || restored.has(role)) && !(binding.builtIn && !binding.source);
  };
  const inside = bindings.filter(isInDoubt).flatMap((binding) => {
    const [role, ref] = [policy.roleOf(binding), roleRefOf(binding)];
    // OpenShift makes a role for each SCC, whose name tells what it allows.
    if (binding.subjects.length === 0 || ref.name.startsWith("system:openshift:scc:")) return [];
    const [cause, hint] = role
      ? [
          "which the manifests narrow, and the API server restores at its next start",
          'Give the role another name, or annotate it rbac.authorization.kubernetes.io/autoupdate: "false".',
        ]
      : [
          "which the manifests do not define",
          `Add the role's manifest or --base cluster, or close the gap in rolegraph.yaml with role: ${ref.name}`,
        ];
    const gap = gapOf("undefined-role", `${formatRef(binding)} binds ${formatRef(ref)}, ${cause}`, {
      source: binding.source,
      hint,
      names: [`role:${ref.name}`],
    });
    return { binding, gap };
  });
  return [...inside, ...outside];
}

export const unknownBindingsOf = memoize((policy: Policy): readonly UnknownBinding[] =>
  unknownBindingsAmong(policy, policy.snapshot.bindings),
);
