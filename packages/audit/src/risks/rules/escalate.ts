import { RBAC_GROUP, type Role } from "@rolegraph/rbac";
import { ANY_RULES } from "../reachable-accounts.ts";
import type { EscalationStep, RiskRule } from "../risk-rule.ts";
import { CHANGE, permission } from "../permission.ts";
import { coversName, EVERY_NAMESPACE, type HeldPermission, type ScopedPermissions } from "../scoped-permissions.ts";
import { CREATE_BINDINGS } from "./bind.ts";

const on = (resource: string) => ({
  escalate: permission("escalate", RBAC_GROUP, resource),
  change: permission(CHANGE, RBAC_GROUP, resource),
  create: permission("create", RBAC_GROUP, resource),
});
const PERMISSIONS = { ClusterRole: on("clusterroles"), Role: on("roles") };

function* stepsOn(
  scope: ScopedPermissions,
  kind: Role["kind"],
  escalate: HeldPermission,
): Generator<EscalationStep, void, void> {
  const change = scope.held(PERMISSIONS[kind].change);
  const mayRewrite = (role: Role): boolean =>
    role.kind === kind &&
    !role.authorizer &&
    change !== undefined &&
    coversName(escalate, role.name) &&
    coversName(change, role.name);
  const step = (action: string, namespace: string | undefined, ...needs: HeldPermission[]): EscalationStep => ({
    action,
    needs: [escalate, ...needs],
    to: [{ type: "role", role: ANY_RULES, namespace }],
  });
  const held = scope.subjectBindings.flatMap(({ role, binding }) =>
    role && binding.namespace === scope.namespace ? role : [],
  );

  const own = held.find(mayRewrite);
  if (own && change) return yield step(`put any rule into ${own.name}, which it holds`, scope.namespace, change);

  const other =
    change &&
    scope.policy.snapshot.roles.find(
      (role) => mayRewrite(role) && (role.namespace ?? scope.confinedTo) === (scope.confinedTo ?? role.namespace),
    );
  // A POST carries no name. A new Role is of no use: it cannot be bound once it has the rules, or given them after.
  const writer = other
    ? change
    : kind === "ClusterRole" && !escalate.names
      ? scope.held(PERMISSIONS[kind].create)
      : undefined;
  if (!writer) return;
  const aggregate = kind === "ClusterRole" && held.find(({ selectors }) => selectors);
  if (aggregate) return yield step(`write a feeder of ${aggregate.name}, which it holds`, scope.namespace, writer);

  const everywhere =
    kind === "ClusterRole" && scope.namespace === undefined ? scope.held(CREATE_BINDINGS.cluster) : undefined;
  const binder = everywhere ?? scope.held(CREATE_BINDINGS.local);
  const namespace = everywhere ? undefined : (other?.namespace ?? scope.namespace ?? EVERY_NAMESPACE);
  if (binder) yield step("bind itself to an empty role and then fill it", namespace, writer, binder);
}

export const escalate: RiskRule = {
  name: "escalate",
  title: "Can put any rule into a role",
  why: "A subject with escalate can put any rule into a role that it may write. If that role is or can be bound to the subject, or feeds such a role, the subject gets anything at that scope.",
  cis: "5.1.8",
  severity: "error",
  narrower: "Give the subject the permissions in the roles that it writes, in place of escalate.",
  permissions: [PERMISSIONS.ClusterRole, PERMISSIONS.Role, CREATE_BINDINGS].flatMap((each) =>
    Object.values(each).flat(),
  ),
  half: { permission: [...PERMISSIONS.ClusterRole.escalate, ...PERMISSIONS.Role.escalate], usesAnyRole: true },
  steps(scope) {
    const [clusterRoles, roles] = [scope.held(PERMISSIONS.ClusterRole.escalate), scope.held(PERMISSIONS.Role.escalate)];
    return [
      ...(clusterRoles ? stepsOn(scope, "ClusterRole", clusterRoles) : []),
      ...(roles ? stepsOn(scope, "Role", roles) : []),
    ].map((step) => ({ ...step, restsOnOthers: true }));
  },
};
