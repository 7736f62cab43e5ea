import { RBAC_GROUP, type Role } from "@rolegraph/rbac";
import { ANY_RULES } from "../destinations.ts";
import type { Move, Power } from "../power.ts";
import { CHANGE, EVERY_NAMESPACE, permission, takesIn, type Reach, type Standpoint } from "../standpoint.ts";
import { CREATE_BINDINGS } from "./bind.ts";

const on = (resource: string) => ({
  escalate: permission("escalate", RBAC_GROUP, resource),
  change: permission(CHANGE, RBAC_GROUP, resource),
  create: permission("create", RBAC_GROUP, resource),
});
const PERMISSIONS = { ClusterRole: on("clusterroles"), Role: on("roles") };

function* movesOn(at: Standpoint, kind: Role["kind"], escalate: Reach): Generator<Move, void, void> {
  const change = at.reach(PERMISSIONS[kind].change);
  const mayRewrite = (role: Role): boolean =>
    role.kind === kind && change !== undefined && takesIn(escalate, role.name) && takesIn(change, role.name);
  const move = (action: string, namespace: string | undefined, ...needs: Reach[]): Move => ({
    action,
    needs: [escalate, ...needs],
    to: [{ type: "role", role: ANY_RULES, namespace }],
  });
  const held = at.holdings.flatMap(({ role, binding }) => (role && binding.namespace === at.namespace ? role : []));

  const own = held.find(mayRewrite);
  if (own && change) return yield move(`put any rule into ${own.name}, which it holds`, at.namespace, change);

  const other =
    change &&
    at.policy.snapshot.roles.find(
      (role) => mayRewrite(role) && (role.namespace ?? at.confinedTo) === (at.confinedTo ?? role.namespace),
    );
  // A POST carries no name. A new Role is of no use: it cannot be bound once it has the rules, or given them after.
  const writer = other
    ? change
    : kind === "ClusterRole" && !escalate.names
      ? at.reach(PERMISSIONS[kind].create)
      : undefined;
  if (!writer) return;
  const aggregate = kind === "ClusterRole" && held.find(({ selectors }) => selectors);
  if (aggregate) return yield move(`write a feeder of ${aggregate.name}, which it holds`, at.namespace, writer);

  const everywhere =
    kind === "ClusterRole" && at.namespace === undefined ? at.reach(CREATE_BINDINGS.cluster) : undefined;
  const binder = everywhere ?? at.reach(CREATE_BINDINGS.local);
  const namespace = everywhere ? undefined : (other?.namespace ?? at.namespace ?? EVERY_NAMESPACE);
  if (binder) yield move("bind itself to an empty role and then fill it", namespace, writer, binder);
}

export const escalate: Power = {
  name: "escalate",
  title: "Can put any rule into a role",
  why: "With escalate and the right to write a role that is or can be bound to it, or that feeds one, it can give itself anything at that scope.",
  cis: "5.1.8",
  severity: "error",
  narrower: "Give it the permissions that its roles contain instead of escalate.",
  moves(at) {
    const [clusterRoles, roles] = [at.reach(PERMISSIONS.ClusterRole.escalate), at.reach(PERMISSIONS.Role.escalate)];
    return [
      ...(clusterRoles ? movesOn(at, "ClusterRole", clusterRoles) : []),
      ...(roles ? movesOn(at, "Role", roles) : []),
    ];
  },
};
