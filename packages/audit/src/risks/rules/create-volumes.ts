import { stepToTarget, type RiskRule } from "../risk-rule.ts";
import { permission } from "../permission.ts";

export const createVolumes: RiskRule = {
  name: "create-volumes",
  title: "Can create PersistentVolumes",
  why: "A hostPath volume hands the node's file system to any pod that claims it, past Pod Security.",
  cis: "5.1.9",
  severity: "warning",
  ...stepToTarget(
    permission("create", "", "persistentvolumes"),
    "create a hostPath volume",
    "node",
    "A pod claims the volume.",
  ),
};
