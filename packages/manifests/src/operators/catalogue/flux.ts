import type { OperatorDescription, OperatorTest } from "@rolegraph/rbac";

const WATCHED: OperatorTest = {
  any: [{ not: { flag: "--watch-all-namespaces", is: "false" } }, { ownNamespace: true }],
};
const UNLOCKED: OperatorTest = { flag: "--default-service-account", is: "" };

/** The two controllers have the same flags, and each is locked down by itself. */
function controller(
  name: string,
  resource: string,
  sources: string,
  exceptImage?: readonly string[],
): OperatorDescription {
  const stops = `Each of the ${resource.split(".")[0] ?? ""} without spec.serviceAccountName then acts as the account default of its namespace, and fails unless that may apply it. First give yours in Flux's own namespace serviceAccountName: ${name}, and give each tenant an account.`;
  const closing = {
    closedBy: `Start ${name} with --default-service-account.`,
    closingFlag: { flag: "--default-service-account", value: "default", stops },
  };
  return {
    name: `flux-${name}`,
    title: `Flux's ${name}`,
    containers: [{ image: `*${name}*`, exceptImage }],
    usually: { namespace: "flux-system", clusterRole: "cluster-admin", workload: name },
    flags: { "--watch-all-namespaces": { default: "true" }, "--default-service-account": {} },
    harmless: ["*.toolkit.fluxcd.io", "*.extensions.fluxcd.io"],
    steps: [
      {
        write: [resource],
        gives: "own-account",
        when: [WATCHED, UNLOCKED],
        ...closing,
      },
      // The writer still picks spec.serviceAccountName, in the object's own namespace.
      { write: [resource], gives: "accounts", when: [WATCHED] },
      // In Flux's own namespace, the root object names the controller's account even when the flag is set.
      {
        write: sources.split(" ").map((each) => `${each}.source.toolkit.fluxcd.io`),
        existing: true,
        gives: "own-account",
        action: `change a source that Flux's ${name} applies`,
        when: [WATCHED, { any: [UNLOCKED, { ownNamespace: true }] }],
        condition: "The controller applies that source with its own account.",
        ...closing,
      },
    ],
  };
}

export const fluxKustomize = controller(
  "kustomize-controller",
  "kustomizations.kustomize.toolkit.fluxcd.io",
  "gitrepositories ocirepositories buckets",
);
export const fluxHelm = controller(
  "helm-controller",
  "helmreleases.helm.toolkit.fluxcd.io",
  "helmrepositories ocirepositories",
  ["*rancher*", "*k3s*"],
);
