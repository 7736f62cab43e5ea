import { RBAC_GROUP, unique, type Role } from "@rolegraph/rbac";
import type { Move, Power } from "../power.ts";
import { CHANGE, EVERY_NAMESPACE, permission, takesIn, type Reach, type Standpoint } from "../standpoint.ts";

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
function* movesIn(at: Standpoint, kind: Role["kind"], bind: Reach, namespace: string | undefined): Generator<Move> {
  const { policy } = at;
  const scope = namespace === undefined ? "cluster" : "local";
  const [create, change] = [at.reach(CREATE_BINDINGS[scope]), at.reach(CHANGE_BINDINGS[scope])];
  const isHere = (object: { namespace?: string }): boolean =>
    namespace === EVERY_NAMESPACE ? object.namespace !== undefined : object.namespace === namespace;
  if (create) {
    const roles =
      kind === "ClusterRole"
        ? unique(bind.names ?? ["cluster-admin"]).flatMap((name) => policy.role(name) ?? [])
        : policy.snapshot.roles.filter((role) => role.kind === "Role" && isHere(role) && takesIn(bind, role.name));
    const to = roles.map((role) => ({ type: "role", role, namespace: role.namespace ?? namespace }) as const);
    if (to.length > 0) yield { action: "bind itself to a role that it does not hold", needs: [bind, create], to };
  } else if (change) {
    // A binding's role cannot change, so only the bindings that exist can be joined.
    const bindings = (namespace === EVERY_NAMESPACE ? policy.snapshot.bindings : policy.bindingsIn(namespace)).filter(
      (binding) =>
        isHere(binding) &&
        takesIn(change, binding.name) &&
        binding.roleRef.kind === kind &&
        takesIn(bind, binding.roleRef.name),
    );
    const to = bindings.flatMap((binding) => {
      const role = policy.roleOf(binding);
      return role ? ({ type: "role", role, namespace: binding.namespace } as const) : [];
    });
    if (to.length > 0) yield { action: "add itself to a binding", needs: [bind, change], to };
  }
}

export const bind: Power = {
  name: "bind",
  title: "Can bind roles that it does not hold",
  why: "With bind on a role and the right to write bindings, it can give itself that role. Either alone gives nothing.",
  cis: "5.1.8",
  severity: "error",
  narrower: "Limit bind with resourceNames to the roles that it must hand out.",
  moves(at) {
    const moves: Move[] = [];
    for (const kind of ["ClusterRole", "Role"] as const) {
      const reach = at.reach(BIND[kind]);
      if (!reach) continue;
      if (kind === "ClusterRole" && at.namespace === undefined) moves.push(...movesIn(at, kind, reach, undefined));
      moves.push(...movesIn(at, kind, reach, at.namespace ?? EVERY_NAMESPACE));
    }
    return moves;
  },
};
