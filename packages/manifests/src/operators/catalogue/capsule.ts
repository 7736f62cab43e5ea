import type { OperatorDescription } from "@rolegraph/rbac";

export const capsule: OperatorDescription = {
  name: "capsule",
  title: "Capsule",
  containers: [{ image: "*capsule" }],
  usually: { namespace: "capsule-system", clusterRole: "cluster-admin" },
  steps: [
    {
      write: ["tenantresources.capsule.clastix.io"],
      gives: "own-account",
      condition: "Capsule is older than 0.13.8, and does not impersonate an account for the object.",
      closedBy: "Upgrade Capsule to 0.13.8 or later.",
    },
    { write: ["globaltenantresources.capsule.clastix.io"], clusterWide: true, gives: "own-account" },
  ],
};
