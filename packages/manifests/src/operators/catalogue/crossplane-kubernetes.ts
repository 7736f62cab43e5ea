import type { OperatorDescription } from "@rolegraph/rbac";

const INJECTED = "A provider config has the source InjectedIdentity.";
const UNBIND = "Bind the provider's account to no more than it must manage.";

export const crossplaneKubernetes: OperatorDescription = {
  name: "crossplane-provider-kubernetes",
  title: "Crossplane's provider-kubernetes",
  containers: [{ image: "*provider-kubernetes*" }],
  usually: { clusterRole: "cluster-admin" },
  harmless: ["*.kubernetes.crossplane.io", "*.kubernetes.m.crossplane.io"],
  steps: [
    {
      write: ["objects.kubernetes.crossplane.io"],
      clusterWide: true,
      gives: "own-account",
      condition: INJECTED,
      closedBy: UNBIND,
    },
    {
      write: ["objects.kubernetes.m.crossplane.io"],
      alsoWrite: ["providerconfigs.kubernetes.m.crossplane.io"],
      gives: "own-account",
      closedBy: UNBIND,
    },
    { write: ["objects.kubernetes.m.crossplane.io"], gives: "own-account", condition: INJECTED, closedBy: UNBIND },
  ],
};
