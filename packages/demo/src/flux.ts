/** Flux, installed without its flags for tenants, and one tenant. Whoever may edit any namespace can take the cluster. */
import { aggregateTo, app, binding, definition, installedBy, namespace, READ, role, rule, WRITE } from "./writing.ts";

const [KUSTOMIZE, SOURCE] = ["kustomize.toolkit.fluxcd.io", "source.toolkit.fluxcd.io"];

export function flux(): string[] {
  return [
    namespace("flux-system", "restricted"),
    definition(KUSTOMIZE, "Kustomization", "kustomizations"),
    definition(SOURCE, "GitRepository", "gitrepositories"),
    ...app("flux-system/kustomize-controller", "Deployment", "fluxcd/kustomize-controller"),
    binding(
      "cluster-reconciler",
      "ClusterRole cluster-admin",
      ["ServiceAccount flux-system/kustomize-controller"],
      installedBy("flux"),
    ),
    role(
      "flux-edit",
      [rule(WRITE, KUSTOMIZE, "kustomizations"), rule(WRITE, SOURCE, "gitrepositories")],
      aggregateTo("edit"),
    ),
    role(
      "flux-view",
      [rule(READ, KUSTOMIZE, "kustomizations"), rule(READ, SOURCE, "gitrepositories")],
      aggregateTo("view"),
    ),

    namespace("marketplace", "restricted"),
    binding("marketplace/partners", "ClusterRole edit", ["Group marketplace-partners"]),
  ];
}
