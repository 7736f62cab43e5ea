/** What a pod is handed without any permission of its own. */
import type { Allowance } from "./risk-rule.ts";

const KINDS = Object.entries({ secrets: "Secret", configmaps: "ConfigMap" });

/** For whoever writes the pod. */
export const MOUNT_ANY: readonly Allowance[] = KINDS.map(([resource, kind]) => ({
  rule: { apiGroups: [""], resources: [resource], verbs: ["get", "list", "watch"] },
  gives: `any ${kind} that a pod mounts`,
}));

/** For whoever gets into a pod that runs. */
export const READ_MOUNTED: readonly Allowance[] = MOUNT_ANY.map((each, index) => ({
  ...each,
  needsPod: true,
  condition: `A pod there mounts the ${KINDS[index]?.[1] ?? ""}.`,
}));
