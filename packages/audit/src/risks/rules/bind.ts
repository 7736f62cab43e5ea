import { RBAC_GROUP, unique, type Role } from "@rolegraph/rbac";
import type { EscalationStep, RiskRule } from "../risk-rule.ts";
import { CHANGE, permission } from "../permission.ts";
import { coversName, EVERY_NAMESPACE, type HeldPermission, type ScopedPermissions } from "../scoped-permissions.ts";

const BIND = {
  ClusterRole: permission("bind", RBAC_GROUP, "clusterroles"),
  Role: permission("bind", RBAC_GROUP, "roles"),
};
export const CREATE_BINDINGS = {
  cluster: permission("create", RBAC_GROUP, "clusterrolebindings"),
  local: permission("create", RBAC_GROUP, "rolebindings"),
};
const CHANGE_BINDINGS = {
  cluster: permission(CHANGE, RBAC_GROUP, "clusterrolebindings"),
  local: permission(CHANGE, RBAC_GROUP, "rolebindings"),
};

/** `namespace` is where the binding is written. */
function* stepsIn(
  scope: ScopedPermissions,
  kind: Role["kind"],
  bind: HeldPermission,
  namespace: string | undefined,
): Generator<EscalationStep> {
  const { policy } = scope;
  const level = namespace === undefined ? "cluster" : "local";
  const [create, change] = [scope.held(CREATE_BINDINGS[level]), scope.held(CHANGE_BINDINGS[level])];
  const isHere = (object: { namespace?: string }): boolean =>
    namespace === EVERY_NAMESPACE ? object.namespace !== undefined : object.namespace === namespace;
  if (create) {
    const roles =
      kind === "ClusterRole"
        ? unique(bind.names ?? ["cluster-admin"])
            .flatMap((name) => policy.role(name) ?? [])
            .filter(({ authorizer }) => !authorizer)
        : policy.snapshot.roles.filter((role) => role.kind === "Role" && isHere(role) && coversName(bind, role.name));
    const to = roles.map((role) => ({ type: "role", role, namespace: role.namespace ?? namespace }) as const);
    if (to.length > 0) yield { action: "bind itself to a role that it does not hold", needs: [bind, create], to };
  } else if (change) {
    // A binding's role cannot change, so only the bindings that exist can be joined.
    const bindings = (namespace === EVERY_NAMESPACE ? policy.snapshot.bindings : policy.bindingsIn(namespace)).filter(
      (binding) =>
        isHere(binding) &&
        !binding.authorizer &&
        coversName(change, binding.name) &&
        binding.roleRef.kind === kind &&
        coversName(bind, binding.roleRef.name),
    );
    const to = bindings.flatMap((binding) => {
      const role = policy.roleOf(binding);
      return role ? ({ type: "role", role, namespace: binding.namespace } as const) : [];
    });
    if (to.length > 0) yield { action: "add itself to a binding", needs: [bind, change], to };
  }
}

export const bind: RiskRule = {
  name: "bind",
  title: "Can bind roles that it does not hold",
  why: "A subject with bind on a role and the right to write bindings can give itself that role. Either alone gives nothing.",
  cis: "5.1.8",
  severity: "error",
  narrower: "Limit bind with resourceNames to the roles that the subject must hand out.",
  permissions: [BIND, CREATE_BINDINGS, CHANGE_BINDINGS].flatMap((each) => Object.values(each).flat()),
  half: { permission: Object.values(BIND).flat() },
  steps(scope) {
    const steps: EscalationStep[] = [];
    for (const kind of ["ClusterRole", "Role"] as const) {
      const held = scope.held(BIND[kind]);
      if (!held) continue;
      if (kind === "ClusterRole" && scope.namespace === undefined) steps.push(...stepsIn(scope, kind, held, undefined));
      steps.push(...stepsIn(scope, kind, held, scope.namespace ?? EVERY_NAMESPACE));
    }
    return steps.map((step) => ({ ...step, restsOnOthers: true }));
  },
};
