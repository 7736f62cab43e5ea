import { operatorSteps } from "../../operators/steps.ts";
import { CHANGE_NAMESPACES, relabelNamespaces } from "./relabel-namespaces.ts";
import { type EscalationStep, type RiskRule, toTarget } from "../risk-rule.ts";
import { RUN_PODS } from "./run-pods.ts";

const TO = [toTarget("node")];

export const hostPods: RiskRule = {
  name: "host-pods",
  title: "Can run pods that reach the node",
  why: "Where Pod Security enforces neither baseline nor restricted, a pod can mount the node's file system.",
  cis: "5.1.4",
  severity: "warning",
  narrower: "Label the namespace pod-security.kubernetes.io/enforce: baseline.",
  yieldsToPodSecurity: true,
  permissions: [...RUN_PODS, ...CHANGE_NAMESPACES],
  steps(scope) {
    const { isGuarded } = scope.traits;
    const relabel = isGuarded ? relabelNamespaces.steps(scope)[0]?.needs : [];
    if (!relabel) return [];
    const condition =
      isGuarded === undefined
        ? "Pod Security is not enforced there. The Namespace was not read."
        : "No cluster-wide default or other admission policy forbids it.";
    const held = scope.held(RUN_PODS);
    const steps: EscalationStep[] = held
      ? [{ action: "run a privileged pod", needs: [held], to: TO, condition }]
      : operatorSteps(
          scope,
          ["pods"],
          ({ installation }) => ({ action: `have ${installation.title} run a privileged pod`, to: TO, condition }),
          false,
        );
    return isGuarded
      ? steps.map((step) => ({
          ...step,
          action: `switch Pod Security off and ${step.action}`,
          needs: [...step.needs, ...relabel],
        }))
      : steps;
  },
};
