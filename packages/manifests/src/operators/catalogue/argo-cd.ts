import type { OperatorDescription, OperatorTest } from "@rolegraph/rbac";

const USUALLY = { namespace: "argocd", clusterRole: "cluster-admin" };
const HOME: OperatorTest = { ownNamespace: true };
const IN_PROJECT: OperatorTest = { object: "AppProject", listsIn: "spec.sourceNamespaces" };
const ALLOWED = "A project allows it, as the project default does, and syncs do not impersonate.";
const NARROW = "Narrow every AppProject, and switch on application.sync.impersonation.enabled.";

/** All components share one image. */
const containersOf = (argument: string): OperatorDescription["containers"] =>
  ["*argocd*", "*argo-cd*"].map((image) => ({ image, argument }));

export const argoCd: OperatorDescription = {
  name: "argo-cd",
  title: "Argo CD",
  containers: containersOf("*application-controller"),
  usually: { ...USUALLY, workload: "argocd-application-controller" },
  flags: { "--application-namespaces": { env: "ARGOCD_APPLICATION_NAMESPACES", list: true } },
  reads: [
    {
      group: "argoproj.io",
      version: "v1alpha1",
      kind: "AppProject",
      resource: "appprojects",
      fields: ["spec.sourceNamespaces"],
    },
  ],
  steps: [
    {
      write: ["applications.argoproj.io"],
      gives: "own-account",
      when: [{ any: [HOME, { all: [{ listedIn: "--application-namespaces" }, IN_PROJECT] }] }],
      condition: ALLOWED,
      closedBy: NARROW,
    },
    // The Applications that a set makes are synced by this controller, as its account.
    {
      write: ["applicationsets.argoproj.io"],
      gives: "own-account",
      when: [
        {
          any: [
            HOME,
            {
              all: [
                { listedIn: "--application-namespaces" },
                IN_PROJECT,
                { flagOf: "argo-cd-application-sets", listedIn: "--applicationset-namespaces" },
              ],
            },
          ],
        },
      ],
      condition: ALLOWED,
      closedBy: NARROW,
    },
    {
      write: ["appprojects.argoproj.io"],
      gives: "own-account",
      action: "lift the limits of an Argo CD project",
      when: [HOME],
      condition: "The subject controls an Application of the project, or its repository.",
    },
    ...[
      { write: ["configmaps"], existing: ["argocd-rbac-cm", "argocd-cm"] },
      { write: ["secrets"], existing: ["argocd-secret"] },
    ].map((settings) => ({
      ...settings,
      gives: "own-account" as const,
      action: "change Argo CD's settings, and sign in as its administrator",
      when: [HOME],
      condition: "The subject can reach Argo CD's API server.",
    })),
  ],
};

export const argoCdApplicationSets: OperatorDescription = {
  name: "argo-cd-application-sets",
  title: "Argo CD's ApplicationSet controller",
  containers: containersOf("*applicationset-controller"),
  usually: { namespace: USUALLY.namespace },
  flags: {
    "--applicationset-namespaces": { env: "ARGOCD_APPLICATIONSET_CONTROLLER_NAMESPACES", list: true },
    "--token-ref-strict-mode": { env: "ARGOCD_APPLICATIONSET_CONTROLLER_TOKENREF_STRICT_MODE", default: "false" },
  },
  steps: [
    {
      write: ["applicationsets.argoproj.io"],
      gives: "secrets",
      when: [
        { any: [HOME, { listedIn: "--applicationset-namespaces" }] },
        { not: { flag: "--token-ref-strict-mode", is: "true" } },
      ],
      closedBy: "Start the controller with --token-ref-strict-mode.",
      closingFlag: {
        flag: "--token-ref-strict-mode",
        value: "true",
        stops: "Generators can then use only the Secrets with the label argocd.argoproj.io/secret-type: scm-creds.",
      },
    },
  ],
};
