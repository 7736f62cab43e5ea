/** An Argo CD Application, built as the repo server builds it. */
import path from "node:path";
import { comparable, decodeText, dig, isRecord, type Json, listOf, textAt, textOf } from "@rolegraph/manifests";
import picomatch from "picomatch";
import { exists, statsOf } from "../../disk.ts";
import { settingsIn } from "../../expanders/helm/chart.ts";
import { kustomizationIn } from "../../expanders/kustomize/settings.ts";
import { lfsDigestIn } from "../../git/withheld.ts";
import { repositoryNameOf } from "../../remote/addresses.ts";
import { relativePath } from "../../tree.ts";
import type { Controller, Deployment } from "../deployment.ts";
import { NotFollowed, REVIEW_HINT } from "../not-followed.ts";
import type { GitSource } from "../git-sources.ts";
import { buildFolder } from "../kustomization.ts";
import {
  type DeployedObject,
  edited,
  hooksOf,
  objectsOfFile,
  scalarText,
  unknownsIn,
  withDefaultNamespace,
} from "../objects.ts";
import { readValuesFile } from "../release.ts";
import { mergePatched, sourcesOf, withEnvironment } from "./spec.ts";
import { renderChart } from "./helm.ts";

const OWN_CLUSTER = /^(?:in-cluster|kubernetes\.default(?:\.svc(?:\.cluster\.local)?)?)$/;

/** A server goes by the name in its cluster Secret, or else by its address. */
function destinationOf({ spec, neighbours }: Deployment): string | undefined {
  const server = repositoryNameOf(textAt(spec, "destination", "server") ?? "");
  const fieldOf = (secret: Json, key: string): string =>
    textAt(secret, "stringData", key) ?? decodeText(Buffer.from(textOf(dig(secret, "data", key)), "base64"));
  const named = (): string | undefined =>
    neighbours
      .all("Secret")
      .filter(({ value }) => dig(value, "metadata", "labels", "argocd.argoproj.io/secret-type") === "cluster")
      .flatMap(({ value }) => (repositoryNameOf(fieldOf(value, "server")) === server ? fieldOf(value, "name") : []))
      .find(Boolean);
  const port = /^[^/]*\/\/[^/]*(:(?!443\b|6443\b)\d+)/.exec(textAt(spec, "destination", "server") ?? "")?.[1] ?? "";
  const name =
    textAt(spec, "destination", "name") ??
    (server === "" || OWN_CLUSTER.test(server) ? "" : (named() ?? server + port));
  return name === "" || OWN_CLUSTER.test(name) ? undefined : name;
}

/** Files in the folder may override the source's settings, but for where it is. */
function withOverrides(deployment: Deployment, given: Json, source: GitSource, folder: string): Json {
  const files = [".argocd-source.yaml", `.argocd-source-${deployment.key.name}.yaml`].flatMap(
    (name) => deployment.sources.find(deployment, source, name, folder) ?? [],
  );
  const merged = files
    .map((file) => settingsIn(readValuesFile(deployment, file).text) ?? {})
    .reduce(mergePatched, given);
  if (!isRecord(merged)) throw new NotFollowed("has an .argocd-source file that is not valid YAML", "Mend that file.");
  const { repoURL, path: own, targetRevision, chart } = given;
  return { ...merged, repoURL, path: own, targetRevision, chart };
}

function readDirectory(
  deployment: Deployment,
  { directory }: Json,
  source: GitSource,
  folder: string,
): DeployedObject[] {
  const { toolbox } = deployment.options;
  const [include, exclude] = ["include", "exclude"].map((key) => {
    const glob = textAt(directory, key);
    return glob === undefined
      ? undefined
      : picomatch(glob.replace(/^\{([^,{}]*)\}$/, "$1"), { dot: true, bash: true, nonegate: true });
  });
  const skips = (each: string): boolean => dig(directory, "recurse") !== true && statsOf(each)?.isDirectory() === true;
  return deployment.sources.filesIn(deployment, source, folder, skips).flatMap(({ path: file, real }) => {
    const name = relativePath(folder, file);
    const isTaken = /\.(?:ya?ml|json|jsonnet)$/.test(name) || dig(directory, "disableExtensionFilter") === true;
    if (!isTaken || exclude?.(name) || include?.(name) === false) return [];
    const { text } = toolbox.read(real);
    if (text.includes("+argocd:skip-file-rendering")) return [];
    if (name.endsWith(".jsonnet") || lfsDigestIn(text)) {
      const cause = lfsDigestIn(text) ? "a Git LFS pointer" : "jsonnet, which is not evaluated";
      deployment.addGap({
        reason: `deploys ${name}, which is ${cause}`,
        hint: REVIEW_HINT,
        content: `${deployment.wholeContent()}\n${text}`,
      });
      return [];
    }
    const manifest = { name: source.locate(file).name, text };
    const objects = objectsOfFile(manifest, toolbox.parsed);
    if (!objects) deployment.files.push(manifest);
    // A file without objects may hold values for another source.
    if (objects?.some(({ value }) => value.kind) ?? true) deployment.uses.add(real);
    return objects?.filter(({ value }) => value.kind) ?? [];
  });
}

async function buildKustomization(
  deployment: Deployment,
  given: Json,
  source: GitSource,
  folder: string,
): Promise<readonly DeployedObject[]> {
  const { kustomize } = given;
  const { options, neighbours } = deployment;
  const pairs = dig(kustomize, "commonLabels");
  const labels = isRecord(pairs)
    ? [
        Object.fromEntries(
          Object.entries(pairs).map(([key, each]) => [key, withEnvironment(deployment, given, String(each))]),
        ),
      ]
    : [];
  if (unknownsIn(labels).length > 0 && /aggregat|rbac/i.test(JSON.stringify(labels)))
    deployment.addGap({ reason: "sets a label from a variable that only Argo CD knows", hint: REVIEW_HINT });
  const fields = {
    namespace: textAt(kustomize, "namespace"),
    namePrefix: textAt(kustomize, "namePrefix"),
    nameSuffix: textAt(kustomize, "nameSuffix"),
    labels: labels.map((each) => ({ pairs: each, includeSelectors: dig(kustomize, "labelWithoutSelector") !== true })),
    patches: listOf(dig(kustomize, "patches")),
    components: listOf(dig(kustomize, "components")).filter(
      (each) => dig(kustomize, "ignoreMissingComponents") !== true || exists(path.join(folder, textOf(each))),
    ),
  };
  // Argo CD's own settings say how it runs kustomize.
  const flags = neighbours
    .all("ConfigMap")
    .flatMap(({ value }) =>
      textAt(value, "metadata", "name") === "argocd-cm" ? textOf(dig(value, "data", "kustomize.buildOptions")) : [],
    )
    .join(" ");
  const { objects, references } = await buildFolder(deployment, source, folder, {
    fields,
    enableHelm: options.enableHelm === true || flags.includes("--enable-helm"),
    loadRestrictor: flags.includes("LoadRestrictionsNone") ? "LoadRestrictionsNone" : options.loadRestrictor,
  });
  deployment.builds.push(references.content);
  return objects.map(({ text: _text, ...object }) => object);
}

async function objectsOfSource(
  deployment: Deployment,
  own: Json,
  namespace: string,
): Promise<readonly DeployedObject[]> {
  if (textAt(own, "chart") !== undefined || textOf(own.repoURL).startsWith("oci:"))
    return renderChart(deployment, own, namespace);
  // Such a source only lends its files to the others.
  if (own.ref !== undefined && textAt(own, "path") === undefined) return [];
  const { sources } = deployment;
  const source = await sources.open(textOf(own.repoURL), scalarText(own.targetRevision));
  const folder = sources.folder(deployment, source, textOf(own.path));
  const given = withOverrides(deployment, own, source, folder);
  if (given.plugin) {
    const texts = sources
      .filesIn(deployment, source, folder)
      .map((each) => [relativePath(folder, each.path), deployment.options.toolbox.read(each.real).text]);
    deployment.restsOn.push(comparable(texts.filter(([name = ""]) => !/\.md$/i.test(name))));
    throw new NotFollowed("is built by a plugin, which is never run", REVIEW_HINT);
  }
  const isKustomization = given.kustomize
    ? true
    : !given.helm && !given.directory && kustomizationIn(folder) !== undefined;
  if (isKustomization) return buildKustomization(deployment, given, source, folder);
  const isChart = given.helm ? true : !given.directory && exists(path.join(folder, "Chart.yaml"));
  return isChart
    ? renderChart(deployment, given, namespace, { source, folder })
    : readDirectory(deployment, given, source, folder);
}

export const application: Controller = {
  group: "argoproj.io",
  kind: "Application",
  needs: () => [],
  async follow(deployment) {
    const { spec } = deployment;
    deployment.destination = destinationOf(deployment);
    const namespace = textAt(spec, "destination", "namespace");
    const all = sourcesOf(spec);
    if (all.length === 0) throw new NotFollowed("names no source", "Give it a source.");
    for (const own of all)
      await deployment.attempt(async () => {
        for (const object of await objectsOfSource(deployment, own, namespace ?? "default"))
          if (!hooksOf(object.value, "argocd.argoproj.io/hook").includes("skip"))
            deployment.objects.push(
              namespace === undefined ? object : edited(object, (value) => withDefaultNamespace(value, namespace)),
            );
      });
  },
};
