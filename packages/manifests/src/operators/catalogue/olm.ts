import type { OperatorDescription } from "@rolegraph/rbac";

const SUBSCRIPTIONS = ["subscriptions.operators.coreos.com"];
const CAP = "spec.serviceAccountName";
const INSTALL = "have OLM install an operator with the rights that it asks for";
const OFFERED = "A catalogue offers an operator with such rights, and the subject can take its account.";

export const olm: OperatorDescription = {
  name: "olm",
  title: "Operator Lifecycle Manager",
  containers: [
    { image: "*olm*", argument: "catalog" },
    { image: "*operator-lifecycle-manager*", argument: "catalog" },
    { image: "*ocp-v*", argument: "catalog" },
  ],
  usually: { namespace: "olm", clusterRole: "cluster-admin" },
  reads: [
    { group: "operators.coreos.com", version: "v1", kind: "OperatorGroup", resource: "operatorgroups", fields: [CAP] },
  ],
  harmless: ["*.operators.coreos.com"],
  steps: [
    {
      write: SUBSCRIPTIONS,
      gives: "own-account",
      action: INSTALL,
      when: [{ objectHere: "OperatorGroup", without: CAP }],
      condition: OFFERED,
      closedBy: "Set serviceAccountName in the namespace's OperatorGroup.",
    },
    {
      write: SUBSCRIPTIONS,
      alsoWrite: ["operatorgroups.operators.coreos.com"],
      gives: "own-account",
      action: INSTALL,
      condition: OFFERED,
    },
    {
      write: SUBSCRIPTIONS,
      gives: "object-account",
      action: INSTALL,
      accountOf: { object: "OperatorGroup", field: CAP, here: true },
      condition: OFFERED,
    },
  ],
};
