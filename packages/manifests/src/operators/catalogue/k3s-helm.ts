import type { OperatorDescription } from "@rolegraph/rbac";

/** In k3s and RKE2 it is part of the server. */
export const k3sHelm: OperatorDescription = {
  name: "k3s-helm-controller",
  title: "the Helm controller of k3s",
  containers: [{ image: "*rancher*helm-controller*" }, { image: "*k3s*helm-controller*" }],
  withoutWorkload: true,
  flags: {
    "--namespace": { env: "NAMESPACE" },
    "--job-cluster-role": { env: "JOB_CLUSTER_ROLE", default: "cluster-admin" },
  },
  harmless: ["*.k3s.cattle.io"],
  steps: [
    {
      write: ["helmcharts.helm.cattle.io"],
      gives: "cluster-role",
      roleFlag: "--job-cluster-role",
      when: [{ watchedBy: "--namespace" }],
      closedBy: "Start the controller with --namespace, or with a lesser --job-cluster-role.",
    },
    {
      write: ["helmchartconfigs.helm.cattle.io"],
      gives: "cluster-role",
      roleFlag: "--job-cluster-role",
      when: [{ watchedBy: "--namespace" }],
      condition: "The namespace has a HelmChart whose values can add objects.",
    },
  ],
};
