import { toTarget, type RiskRule } from "../risk-rule.ts";
import { permission } from "../permission.ts";

const USE = permission("use", "security.openshift.io", "securitycontextconstraints");

const PRIVILEGED = ["privileged", "hostaccess", "hostmount-anyuid", "hostmount-anyuid-v2", "node-exporter"];

export const privilegedScc: RiskRule = {
  name: "privileged-scc",
  title: "Can use a privileged SCC",
  why: "On OpenShift, pods under such a constraint can reach the node.",
  severity: "warning",
  narrower: "Limit use with resourceNames to restricted-v2 or nonroot-v2.",
  permissions: USE,
  steps(scope) {
    const custom = (scope.unbound.operatorObjects ?? []).flatMap(({ kind, name, fields }) =>
      kind === "SecurityContextConstraints" && Object.values(fields).flat().includes("true") ? name : [],
    );
    const held = scope.heldForNames(USE, ...PRIVILEGED, ...custom);
    // A wildcard gives `use` on every cluster, but only OpenShift has SCCs.
    const isOpenShift =
      scope.catalog.inGroup("security.openshift.io").length > 0 ||
      held?.matches.some(({ rules }) => rules.some(({ rule }) => !rule.apiGroups?.includes("*")));
    const condition = "The subject runs a pod, on OpenShift.";
    return held && isOpenShift
      ? [{ action: "use a privileged SCC", needs: [held], to: [toTarget("node")], condition }]
      : [];
  },
};
