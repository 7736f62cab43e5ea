import { stepToTarget, type RiskRule } from "../risk-rule.ts";
import { permission } from "../permission.ts";

export const nodeProxy: RiskRule = {
  name: "node-proxy",
  title: "Can call the kubelet",
  why: "nodes/proxy, even with get alone, runs commands in any pod of the node, outside audit logs and admission.",
  cis: "5.1.10",
  severity: "error",
  narrower: "Give nodes/metrics and nodes/stats instead, which are enough for monitoring.",
  ...stepToTarget(permission("get create", "", "nodes/proxy"), "call the kubelet", "node"),
};
