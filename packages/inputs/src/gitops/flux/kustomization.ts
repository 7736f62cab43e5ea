/** A Flux Kustomization, built as kustomize-controller builds it. */
import path from "node:path";
import { dig, isRecord, type Json, listOf, textAt, textOf } from "@rolegraph/manifests";
import { unique } from "@rolegraph/rbac";
import { exists } from "../../disk.ts";
import { kustomizationIn } from "../../expanders/kustomize/settings.ts";
import { relativePath } from "../../tree.ts";
import type { Controller, Deployment } from "../deployment.ts";
import { buildFolder } from "../kustomization.ts";
import { edited, withCommonMetadata } from "../objects.ts";
import { substituted, variablesContentOf, variableSourcesOf } from "./post-build.ts";
import { type FluxSource, isBootstrapSource, openGitSource, requireFetched } from "./sources.ts";

/** The fields that Flux hands on to kustomize, from a Kustomization or a post-renderer. */
export function patchFieldsOf(spec: unknown): Json {
  const targeted = (key: string, textFrom: (patch: unknown) => unknown): unknown[] =>
    listOf(dig(spec, key)).map((each) => ({ patch: textFrom(dig(each, "patch")), target: dig(each, "target") }));
  return {
    patches: targeted("patches", (patch) => patch),
    patchesJson6902: targeted("patchesJson6902", (patch) => JSON.stringify(patch)),
    patchesStrategicMerge: listOf(dig(spec, "patchesStrategicMerge")).map((each) => JSON.stringify(each)),
    images: listOf(dig(spec, "images")).filter(isRecord),
  };
}

/** The cluster that `kubeConfig` leads to goes by the name of its Secret or ConfigMap. */
export function remoteClusterOf(spec: Json): string | undefined {
  const name = ["secretRef", "configMapRef"].map((key) => textAt(spec, "kubeConfig", key, "name")).find(Boolean);
  return name?.replace(/(?<=.)-kubeconfig$/, "");
}

/** In a folder without a kustomization, Flux takes each folder that has one, and each YAML file outside those. */
function resourcesIn(deployment: Deployment, source: FluxSource, folder: string): string[] {
  const builds: string[] = [];
  const isBuild = (each: string): boolean => {
    const file = kustomizationIn(each);
    return file !== undefined && !source.ignores(file) && builds.push(each) > 0;
  };
  const files = deployment.sources
    .filesIn(deployment, source, folder, isBuild)
    .flatMap(({ path: file }) => (/\.ya?ml$/.test(file) && !source.ignores(file) ? file : []));
  return unique([...builds, ...files].sort()).map((each) => `./${relativePath(folder, each)}`);
}

export const fluxKustomization: Controller = {
  group: "kustomize.toolkit.fluxcd.io",
  kind: "Kustomization",
  needs(deployment) {
    const source = deployment.keyOf(deployment.spec.sourceRef);
    return [...(isBootstrapSource(source) ? [] : [source]), ...variableSourcesOf(deployment)];
  },
  async follow(deployment) {
    const { spec, sources } = deployment;
    deployment.destination = remoteClusterOf(spec);
    deployment.restsOn.push(...variablesContentOf(deployment));
    const source = await openGitSource(deployment, deployment.keyOf(spec.sourceRef));
    // Others may push to that source, and only the account limits what they can have applied.
    const account = textAt(spec, "serviceAccountName") ?? "";
    if (!source.isOwn)
      deployment.assume(
        "account",
        account,
        `is now applied as ${account || "Flux's default account"}, from a source that others may change`,
      );
    const folder = sources.folder(deployment, source, textOf(spec.path));
    const own = kustomizationIn(folder);
    const isGenerated = own === undefined || source.ignores(own);
    const components = listOf(spec.components)
      .map(textOf)
      .filter((each) => spec.ignoreMissingComponents !== true || exists(path.join(folder, each)));
    const fields = {
      resources: isGenerated ? resourcesIn(deployment, source, folder) : [],
      namespace: textAt(spec, "targetNamespace"),
      namePrefix: textAt(spec, "namePrefix"),
      nameSuffix: textAt(spec, "nameSuffix"),
      components,
      ...patchFieldsOf(spec),
    };
    const settings = { fields, isGenerated, enableHelm: false, loadRestrictor: "LoadRestrictionsNone" } as const;
    const { objects, references } = await buildFolder(deployment, source, folder, settings);
    deployment.builds.push(references.content);
    requireFetched(source, references.files);
    for (const object of substituted(deployment, objects))
      deployment.objects.push(edited(object, (value) => withCommonMetadata(value, spec.commonMetadata)));
  },
};
