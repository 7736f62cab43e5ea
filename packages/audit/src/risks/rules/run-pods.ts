import { operatorSteps } from "../../operators/steps.ts";
import { MOUNT_ANY } from "../mounts.ts";
import { accountsWithin, CREATE_ACCOUNTS } from "../reachable-accounts.ts";
import type { EscalationStep, RiskRule } from "../risk-rule.ts";
import { permission, WRITE } from "../permission.ts";

/** A pod's account, and a Job's template, cannot change once they exist. */
export const RUN_PODS = [
  ...permission("create", "", "pods"),
  ...permission(WRITE, "", "replicationcontrollers"),
  ...permission(WRITE, "apps", "deployments statefulsets daemonsets replicasets"),
  ...permission("create", "batch", "jobs"),
  ...permission(WRITE, "batch", "cronjobs"),
];

export const runPods: RiskRule = {
  name: "run-pods",
  title: "Can run pods",
  why: "Whoever writes a pod or a workload can use every service account, Secret and volume of the namespace.",
  cis: "5.1.4",
  severity: "error",
  narrower: "Bind the role only in namespaces that hold no powerful account; to scale, give the scale subresource.",
  isPlain: true,
  permissions: [...RUN_PODS, ...CREATE_ACCOUNTS],
  steps(scope) {
    const held = scope.held(RUN_PODS);
    const rest = (): Pick<EscalationStep, "to" | "allows"> => ({
      to: accountsWithin(scope, { names: undefined }, true),
      allows: MOUNT_ANY,
    });
    const condition = held?.names && "A workload of one of the allowed names exists.";
    const own = held ? [{ action: "run a pod", needs: [held], condition, ...rest() }] : [];
    // An operator adds nothing for whoever can run pods anyway.
    return held && !held.names ? own : [...own, ...operatorSteps(scope, ["pods", "confined-pods"], rest)];
  },
};
