import { hookFaultOf } from "../../hooks.ts";
import { documents, manifest } from "../examples.ts";
import type { LintRule } from "../rule.ts";

const HOOK = "annotations: {helm.sh/hook: pre-install}";
const JOB = `apiVersion: batch/v1
kind: Job
metadata: {name: migrate, namespace: shop, ${HOOK}}
spec:
  template:
    spec: {serviceAccountName: migrate, restartPolicy: Never, containers: [{name: main, image: migrate}]}
`;

export const hookBeforeAccount: LintRule = {
  name: "hook-before-account",
  finds:
    "A Job that is a hook of Helm or Argo CD, and runs before its account, role or binding is applied. Upgrades work, and a first install hangs.",
  bad: documents(manifest("ServiceAccount", "name: migrate, namespace: shop"), JOB),
  good: documents(
    manifest("ServiceAccount", `name: migrate, namespace: shop, ${HOOK.replace("}", ', helm.sh/hook-weight: "-1"}')}`),
    JOB,
  ),
  *check(policy) {
    for (const object of policy.snapshot.workloads) {
      const fault = hookFaultOf(policy, object);
      if (fault) yield { object, severity: "warning", message: `${fault.message} ${fault.fix}` };
    }
  },
};
