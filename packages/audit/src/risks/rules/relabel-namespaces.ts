import { toTarget, type RiskRule } from "../risk-rule.ts";
import { CHANGE, permission } from "../permission.ts";

export const CHANGE_NAMESPACES = permission(CHANGE, "", "namespaces");

export const relabelNamespaces: RiskRule = {
  name: "relabel-namespaces",
  title: "Can switch Pod Security off",
  why: "Pod Security is set by a Namespace's labels, and a RoleBinding inside the namespace is enough to change them.",
  severity: "warning",
  permissions: CHANGE_NAMESPACES,
  steps(scope) {
    if (!scope.held(CHANGE_NAMESPACES)) return [];
    const held =
      scope.confinedTo === undefined
        ? scope.held(CHANGE_NAMESPACES)
        : scope.heldForNames(CHANGE_NAMESPACES, scope.confinedTo);
    return held ? [{ action: "relabel a Namespace", needs: [held], to: [toTarget("pod-security")] }] : [];
  },
};
