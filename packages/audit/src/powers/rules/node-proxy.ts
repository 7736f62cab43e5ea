import { endIf, type Power } from "../power.ts";
import { permission } from "../standpoint.ts";

export const nodeProxy: Power = {
  name: "node-proxy",
  title: "Can call the kubelet",
  why: "nodes/proxy, even with get alone, runs commands in any pod of the node, outside audit logs and admission.",
  cis: "5.1.10",
  severity: "error",
  narrower: "For monitoring, give nodes/metrics and nodes/stats.",
  moves: endIf(permission("get create", "", "nodes/proxy"), "call the kubelet", "node"),
};
