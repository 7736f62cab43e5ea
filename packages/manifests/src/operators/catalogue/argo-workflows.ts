import type { OperatorDescription, OperatorTest } from "@rolegraph/rbac";

const WATCHED: OperatorTest = {
  any: [
    { not: { flag: "--namespaced", is: "true" } },
    { listedIn: "--managed-namespace" },
    { all: [{ flag: "--managed-namespace", is: "" }, { ownNamespace: true }] },
  ],
};

/** --managed-namespace counts only with --namespaced. */
export const argoWorkflows: OperatorDescription = {
  name: "argo-workflows",
  title: "Argo Workflows",
  containers: [{ image: "*workflow-controller*" }],
  flags: {
    "--namespaced": { env: "ARGO_NAMESPACED", default: "false" },
    "--managed-namespace": { env: "ARGO_MANAGED_NAMESPACE" },
  },
  harmless: ["*workflow*.argoproj.io"],
  steps: [
    {
      write: ["workflows.argoproj.io", "cronworkflows.argoproj.io"],
      gives: "pods",
      when: [WATCHED],
      condition: "workflowRestrictions does not confine workflows to templates.",
      closedBy: "Start the controller with --namespaced.",
    },
    {
      write: ["workflowtemplates.argoproj.io"],
      gives: "pods",
      when: [WATCHED],
      condition: "Something runs the template.",
    },
    {
      write: ["clusterworkflowtemplates.argoproj.io"],
      clusterWide: true,
      gives: "pods",
      when: [WATCHED],
      condition: "Something runs the template there.",
    },
  ],
};
