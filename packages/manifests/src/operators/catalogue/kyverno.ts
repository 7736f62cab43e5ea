import type { OperatorDescription } from "@rolegraph/rbac";

const HARMLESS = ["*.kyverno.io", "*.wgpolicyk8s.io", "*.openreports.io"];
const ACTION = "have Kyverno alter other people's pods";
const CREATED = "Somebody creates a pod there.";

export const kyverno: OperatorDescription = {
  name: "kyverno",
  title: "Kyverno",
  containers: [{ image: "*kyverno" }, { image: "*kyverno-fips" }],
  harmless: HARMLESS,
  steps: [
    {
      write: ["clusterpolicies.kyverno.io", "mutatingpolicies.policies.kyverno.io"],
      clusterWide: true,
      gives: "pods",
      action: ACTION,
      condition: `${CREATED} Kyverno's filters do not exclude the namespace.`,
    },
    // Generating and cloning across namespaces are refused.
    {
      write: ["policies.kyverno.io", "namespacedmutatingpolicies.policies.kyverno.io"],
      gives: "pods",
      action: ACTION,
      condition: CREATED,
    },
  ],
};

export const kyvernoBackground: OperatorDescription = {
  name: "kyverno-background-controller",
  title: "Kyverno's background controller",
  containers: [{ image: "*kyverno*background-controller*" }, { image: "*background-controller" }],
  harmless: HARMLESS,
  steps: [
    {
      write: [
        "clusterpolicies.kyverno.io",
        "generatingpolicies.policies.kyverno.io",
        "mutatingpolicies.policies.kyverno.io",
      ],
      clusterWide: true,
      gives: "own-account",
      action: "have Kyverno generate objects",
      closedBy: "Trim backgroundController.rbac.coreClusterRole.extraResources.",
    },
  ],
};
