import type { Role } from "./model.ts";

const SCCS = [
  ...["anyuid", "hostaccess", "hostmount", "hostmount-anyuid", "hostmount-anyuid-v2", "hostnetwork", "hostnetwork-v2"],
  ...["nonroot", "nonroot-v2", "privileged", "restricted", "restricted-v2", "restricted-v3"],
];

/** OpenShift has a ClusterRole for each of its SecurityContextConstraints. Manifests bind these without defining them. */
export const SCC_ROLES: ReadonlyMap<string, Role> = new Map(
  SCCS.map((scc) => {
    const rules = [
      {
        apiGroups: ["security.openshift.io"],
        resources: ["securitycontextconstraints"],
        resourceNames: [scc],
        verbs: ["use"],
      },
    ];
    const role: Role = { kind: "ClusterRole", name: `system:openshift:scc:${scc}`, builtIn: true, rules };
    return [role.name, role];
  }),
);
