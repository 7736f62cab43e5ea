import { stepToTarget, type RiskRule } from "../risk-rule.ts";
import { permission, WRITE } from "../permission.ts";

export const redirectTraffic: RiskRule = {
  name: "redirect-traffic",
  title: "Can redirect traffic or pods",
  why: "Endpoints, network policies, nodes, and the status of services, pods and nodes decide where traffic and pods go.",
  severity: "warning",
  ...stepToTarget(
    [
      ...permission(WRITE, "", "endpoints services/status pods/status nodes nodes/status"),
      ...permission(WRITE, "discovery.k8s.io", "endpointslices"),
      ...permission(WRITE, "networking.k8s.io", "networkpolicies"),
    ],
    "redirect traffic or pods",
    "traffic",
  ),
};
