import type { OperatorDescription, OperatorTest } from "@rolegraph/rbac";

const CLUSTER_ISSUERS: OperatorTest = { flag: "--namespace", is: "" };

/** --namespace also switches ClusterIssuers off. */
export const certManager: OperatorDescription = {
  name: "cert-manager",
  title: "cert-manager",
  containers: [{ image: "*cert-manager-controller*" }, { image: "*bitnami*cert-manager" }],
  flags: { "--namespace": {}, "--controllers": { list: true } },
  harmless: ["*.cert-manager.io"],
  steps: [
    {
      write: ["certificates.cert-manager.io", "certificaterequests.cert-manager.io"],
      gives: "credentials",
      action: "get a certificate in any name from a ClusterIssuer",
      when: [CLUSTER_ISSUERS, { not: { flag: "--controllers", is: "-certificaterequests-approver" } }],
      condition: "There is a ClusterIssuer.",
      closedBy: "Set disableAutoApproval, and approve requests by policy.",
    },
    {
      write: ["issuers.cert-manager.io"],
      gives: "secrets",
      when: [{ watchedBy: "--namespace" }],
      closedBy: "Start the controller with --namespace.",
    },
    {
      write: ["issuers.cert-manager.io"],
      gives: "accounts",
      when: [{ watchedBy: "--namespace" }],
      operatorCreates: "serviceaccounts/token",
    },
    {
      write: ["challenges.acme.cert-manager.io", "orders.acme.cert-manager.io"],
      gives: "credentials",
      action: "get the credentials of a ClusterIssuer",
      when: [CLUSTER_ISSUERS],
      condition: "There is a ClusterIssuer for ACME.",
    },
  ],
};
