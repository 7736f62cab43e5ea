import { type RiskRule, toTarget } from "../risk-rule.ts";
import { RUN_PODS } from "./run-pods.ts";

const TO = [toTarget("node")];

export const hostPods: RiskRule = {
  name: "host-pods",
  title: "Can run pods that reach the node",
  why: "Where Pod Security enforces neither baseline nor restricted, a pod can mount the node's file system.",
  cis: "5.1.4",
  severity: "warning",
  narrower: "Label the namespace pod-security.kubernetes.io/enforce: baseline.",
  permissions: RUN_PODS,
  steps(scope) {
    const held = scope.held(RUN_PODS);
    if (!held) return [];
    const { isGuarded } = scope.traits;
    const condition =
      isGuarded === undefined
        ? "Pod Security is not enforced there. The Namespace was not read."
        : "No cluster-wide default or other admission policy forbids it.";
    return isGuarded ? [] : [{ action: "run a privileged pod", needs: [held], to: TO, condition }];
  },
};
