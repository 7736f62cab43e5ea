import { target, type Power } from "../power.ts";
import { CHANGE, permission } from "../standpoint.ts";

const CHANGE_CONFIG = permission(CHANGE, "", "configmaps");

export const systemConfig: Power = {
  name: "system-config",
  title: "Can change kube-system's ConfigMaps",
  why: "aws-auth decides who is a cluster administrator on EKS, and coredns decides where every name leads.",
  severity: "error",
  narrower: "Limit it with resourceNames to its own ConfigMaps.",
  moves(at) {
    const reach =
      (at.confinedTo ?? "kube-system") === "kube-system"
        ? at.reachFor(CHANGE_CONFIG, "aws-auth", "coredns")
        : undefined;
    return reach
      ? [
          {
            action: "change aws-auth or coredns",
            needs: [reach],
            to: [target("system-config")],
            condition: "The cluster uses that ConfigMap.",
          },
        ]
      : [];
  },
};
