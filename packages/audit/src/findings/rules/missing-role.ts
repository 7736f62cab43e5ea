import { closest, formatRef, gapOverRoleOf, groupBy, roleRefOf } from "@rolegraph/rbac";
import { isDefaultObject } from "../../default-policy.ts";
import { bindingOf } from "../examples.ts";
import { fixOf, type LintRule } from "../rule.ts";

export const missingRole: LintRule = {
  name: "missing-role",
  finds:
    "A binding to a role that is not there, with any namesake of another kind or namespace. In manifests, a role without a namesake may be defined elsewhere, so that is a note.",
  bad: bindingOf("kind: Role, name: view", "kind: User, name: ann", "shop"),
  good: bindingOf("kind: ClusterRole, name: view", "kind: User, name: ann", "shop"),
  *check(policy) {
    const { roles, bindings, fromCluster } = policy.snapshot;
    const byName = groupBy(roles, ({ name }) => name);
    for (const object of bindings) {
      if (isDefaultObject(policy, object) || policy.roleOf(object) || gapOverRoleOf(policy, object)) continue;
      const { name } = object.roleRef;
      const otherKind = policy.role(name) ?? policy.role(name, object.namespace);
      const namesake = otherKind ?? byName.get(name)?.[0];
      const meant = namesake || byName.size > 5000 ? undefined : closest(name, byName.keys());
      const hint = namesake
        ? ` There is a ${formatRef(namesake)}.${otherKind ? "" : " A RoleBinding finds a Role only in its own namespace."}`
        : meant
          ? ` Did you mean ${meant}?`
          : "";
      // A namesake that has bindings of its own is somebody else's role, unless Kubernetes ships it for others to bind.
      const certain =
        fromCluster === true ||
        otherKind !== undefined ||
        namesake?.builtIn === true ||
        (namesake !== undefined && policy.bindingsTo(namesake).length === 0);
      yield {
        object,
        severity: certain ? "warning" : "note",
        message: `${formatRef(roleRefOf(object))} ${fromCluster ? "does not exist" : "is not defined here"}. Without the role, this binding gives nothing.${hint}`,
        fix:
          otherKind &&
          fixOf(object, `Bind the ${otherKind.kind} (the binding must be recreated)`, {
            op: "replace",
            path: ["roleRef", "kind"],
            value: otherKind.kind,
          }),
      };
    }
  },
};
