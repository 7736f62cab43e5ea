import { target, type Power } from "../power.ts";
import { permission } from "../standpoint.ts";

const USE = permission("use", "security.openshift.io", "securitycontextconstraints");

export const privilegedScc: Power = {
  name: "privileged-scc",
  title: "Can use a privileged SCC",
  why: "On OpenShift, pods under such a constraint can reach the node.",
  severity: "warning",
  narrower: "Limit use with resourceNames to restricted-v2 or nonroot-v2.",
  moves(at) {
    const reach = at.reachFor(
      USE,
      "privileged",
      "hostaccess",
      "hostmount-anyuid",
      "hostmount-anyuid-v2",
      "node-exporter",
    );
    // A wildcard gives it on every cluster, and on most it means nothing.
    const isOpenShift =
      at.policy.catalog.inGroup("security.openshift.io").length > 0 ||
      reach?.matches.some(({ rules }) => rules.some(({ rule }) => !rule.apiGroups?.includes("*")));
    return reach && isOpenShift
      ? [
          {
            action: "use a privileged SCC",
            needs: [reach],
            to: [target("node")],
            condition: "It runs a pod, on OpenShift.",
          },
        ]
      : [];
  },
};
