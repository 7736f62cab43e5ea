import { RBAC_GROUP } from "@rolegraph/rbac";
import { stepToTarget, type RiskRule } from "../risk-rule.ts";
import { permission, WRITE } from "../permission.ts";

export const writeClusterRoles: RiskRule = {
  name: "write-cluster-roles",
  title: "Can feed view, edit and admin",
  why: "An aggregation label on a ClusterRole hands the writer's own rights to everyone who is bound to the aggregate.",
  severity: "warning",
  ...stepToTarget(
    permission(WRITE, RBAC_GROUP, "clusterroles"),
    "write a ClusterRole with an aggregation label",
    "aggregation",
    "The new ClusterRole has only permissions that the writer holds.",
  ),
};
