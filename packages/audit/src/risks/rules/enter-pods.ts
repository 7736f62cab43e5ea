import { READ_MOUNTED } from "../mounts.ts";
import type { RiskRule } from "../risk-rule.ts";
import { CHANGE, permission } from "../permission.ts";
import type { StepTarget } from "../step-target.ts";

const WAYS = [
  {
    wanted: [
      ...permission("create", "", "pods/exec pods/attach"),
      ...permission(CHANGE, "", "pods pods/ephemeralcontainers"),
    ],
  },
  {
    wanted: permission("get", "", "pods/exec pods/attach"),
    condition: "The cluster is older than 1.35, where get is enough over WebSocket.",
  },
];

export const enterPods: RiskRule = {
  name: "enter-pods",
  title: "Can enter running pods",
  why: "Running a command in a pod, attaching to it or changing its image gives that pod's token and data.",
  severity: "error",
  narrower: "Give pods/log instead, which is enough for reading logs.",
  permissions: WAYS.flatMap(({ wanted }) => wanted),
  steps(scope) {
    for (const { wanted, condition } of WAYS) {
      const held = scope.held(wanted);
      if (!held) continue;

      const { names } = held;
      // Only a bare pod and the pods of a StatefulSet have names that a rule can foresee.
      const named =
        names &&
        scope.policy.snapshot.workloads.filter(
          (each) =>
            (scope.confinedTo ?? each.namespace) === each.namespace &&
            !each.noToken &&
            names.some(
              (name) =>
                (each.kind === "Pod" ? name : each.kind === "StatefulSet" && name.replace(/-\d+$/, "")) === each.name,
            ),
        );
      const to = named?.map((each): StepTarget => ({
        type: "subject",
        subject: { kind: "ServiceAccount", name: each.serviceAccount, namespace: each.namespace },
      }));
      return [
        {
          action: "enter a running pod",
          needs: [held],
          to: to ?? scope.accounts("running"),
          condition,
          allows: READ_MOUNTED,
        },
      ];
    }
    return [];
  },
};
