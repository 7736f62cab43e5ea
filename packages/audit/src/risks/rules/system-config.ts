import { toTarget, type RiskRule } from "../risk-rule.ts";
import { CHANGE, permission } from "../permission.ts";

const CHANGE_CONFIG = permission(CHANGE, "", "configmaps");

export const systemConfig: RiskRule = {
  name: "system-config",
  title: "Can change kube-system's ConfigMaps",
  why: "aws-auth decides who is a cluster administrator on EKS, and coredns decides where every name leads.",
  severity: "error",
  narrower: "Limit the rule with resourceNames to the subject's own ConfigMaps.",
  hasFixedPlace: true,
  permissions: CHANGE_CONFIG,
  steps(scope) {
    if (!scope.traits.reachesSystem) return [];
    const names = scope.unbound.memberLists?.some(({ authenticationMode }) => authenticationMode === "API")
      ? ["coredns"]
      : ["aws-auth", "coredns"];
    const held = scope.heldForNames(CHANGE_CONFIG, ...names);
    const [to, condition] = [[toTarget("system-config")], "The cluster uses that ConfigMap."];
    return held ? [{ action: `change ${names.join(" or ")}`, needs: [held], to, condition }] : [];
  },
};
