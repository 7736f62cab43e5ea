import type { OperatorDescription, OperatorTest } from "@rolegraph/rbac";

const WATCHED: OperatorTest = { watchedBy: "--namespace" };
const STORES = ["secretstores.external-secrets.io"];
const PUSH = "pushsecrets.external-secrets.io";

/** The webhook and the certificate controller share its image. */
export const externalSecrets: OperatorDescription = {
  name: "external-secrets",
  title: "External Secrets",
  containers: [
    { image: "*external-secrets*", exceptImage: ["*bitwarden*"], exceptArgument: ["webhook", "certcontroller"] },
  ],
  flags: {
    "--namespace": {},
    "--enable-cluster-store-reconciler": { default: "true" },
    "--enable-push-secret-reconciler": { default: "true" },
  },
  harmless: ["*.external-secrets.io"],
  steps: [
    {
      write: ["externalsecrets.external-secrets.io"],
      gives: "credentials",
      action: "copy whatever a ClusterSecretStore can read",
      when: [WATCHED, { not: { flag: "--enable-cluster-store-reconciler", is: "false" } }],
      condition: "A ClusterSecretStore admits the namespace, and the subject can read or mount the Secret.",
      closedBy: "Give each ClusterSecretStore conditions.",
    },
    {
      write: STORES,
      alsoWrite: ["externalsecrets.external-secrets.io", PUSH],
      gives: "accounts",
      when: [WATCHED],
      operatorCreates: "serviceaccounts/token",
      closedBy: "Set the chart's rbac.serviceAccountTokenCreate to false.",
    },
    {
      write: STORES,
      alsoWrite: [PUSH],
      gives: "secrets",
      when: [WATCHED, { not: { flag: "--enable-push-secret-reconciler", is: "false" } }],
      closedBy: "Set the chart's processPushSecret to false.",
    },
  ],
};
