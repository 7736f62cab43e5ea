import type { OperatorDescription, OperatorTest } from "@rolegraph/rbac";

const WATCHED: OperatorTest = {
  any: [{ not: { flag: "--watch-all-namespaces", is: "false" } }, { ownNamespace: true }],
};
const UNLOCKED: OperatorTest = { flag: "--default-service-account", is: "" };

/** The two controllers have the same flags, and each is locked down by itself. */
function controller(name: string, resource: string, exceptImage?: readonly string[]): OperatorDescription {
  return {
    name: `flux-${name}`,
    title: `Flux's ${name}`,
    containers: [{ image: `*${name}*`, exceptImage }],
    usually: { namespace: "flux-system", clusterRole: "cluster-admin" },
    flags: { "--watch-all-namespaces": { default: "true" }, "--default-service-account": {} },
    harmless: ["*.toolkit.fluxcd.io", "*.extensions.fluxcd.io"],
    steps: [
      {
        write: [resource],
        gives: "own-account",
        when: [WATCHED, UNLOCKED],
        closedBy: `Start ${name} with --default-service-account.`,
      },
      // The writer still picks spec.serviceAccountName, in the object's own namespace.
      { write: [resource], gives: "accounts", when: [WATCHED] },
    ],
  };
}

export const fluxKustomize = controller("kustomize-controller", "kustomizations.kustomize.toolkit.fluxcd.io");
export const fluxHelm = controller("helm-controller", "helmreleases.helm.toolkit.fluxcd.io", ["*rancher*", "*k3s*"]);
