/** A Flux HelmRelease, rendered as helm-controller installs it. */
import { createHash } from "node:crypto";
import path from "node:path";
import { dig, type Json, listOf, textAt, textOf, toYaml } from "@rolegraph/manifests";
import { settingsIn, textOfFile } from "../../expanders/helm/chart.ts";
import { filesUsedBy } from "../../expanders/helm/helm.ts";
import { runKustomize } from "../../expanders/kustomize/build.ts";
import { withFields } from "../../expanders/kustomize/settings.ts";
import { ToolFailure } from "../../tool.ts";
import type { StagedFiles } from "../../toolbox.ts";
import type { Controller, Deployment } from "../deployment.ts";
import { NotFollowed, REVIEW_HINT } from "../not-followed.ts";
import {
  type DeployedObject,
  edited,
  formatKey,
  hooksOf,
  mergedMaps,
  type ObjectKey,
  scalarText,
  withCommonMetadata,
  withDefaultNamespace,
} from "../objects.ts";
import {
  chartNameOf,
  loadChartIn,
  type LoadedChart,
  loadRemoteChart,
  readValuesFile,
  renderRelease,
  valuesTextOf,
} from "../release.ts";
import { patchFieldsOf, remoteClusterOf } from "./kustomization.ts";
import { isBootstrapSource, openGitSource, requireFetched, specOfSource } from "./sources.ts";
import { valuesOfRelease, valueSourcesOf } from "./values.ts";

const MAX_RELEASE_NAME = 53;

export function releaseNameOf(spec: Json, name: string): string {
  const whole = textAt(spec, "releaseName") ?? [textAt(spec, "targetNamespace") ?? [], name].flat().join("-");
  if (whole.length <= MAX_RELEASE_NAME) return whole;
  return `${whole.slice(0, 40)}-${createHash("sha256").update(whole).digest("hex").slice(0, 12)}`;
}

function sourceOf(deployment: Deployment): ObjectKey {
  return deployment.keyOf(deployment.spec.chartRef ?? dig(deployment.spec, "chart", "spec", "sourceRef"));
}

/** `valuesFiles` take the place of the chart's own values.yaml. */
function withValuesFiles(
  loaded: LoadedChart,
  template: unknown,
  read: (name: string) => string | undefined,
): LoadedChart {
  const names = [...listOf(dig(template, "valuesFile")), ...listOf(dig(template, "valuesFiles"))].map(textOf);
  if (names.length === 0) return loaded;
  const texts = names.flatMap((name) => {
    const text = read(name);
    if (text !== undefined || dig(template, "ignoreMissingValuesFiles") === true) return text ?? [];
    throw new NotFollowed(`takes values from ${name}, which is no file of its source`, "Mend its valuesFiles.");
  });
  const values = texts.map((text) => settingsIn(text) ?? {}).reduce(mergedMaps, {});
  const files = new Map(loaded.chart.files).set("values.yaml", { bytes: () => Buffer.from(toYaml(values)) });
  return { ...loaded, chart: { ...loaded.chart, values, files } };
}

/** `template` is the spec of a HelmChart in `namespace`. */
async function chartOfTemplate(deployment: Deployment, template: unknown, namespace: string): Promise<LoadedChart> {
  const [key, name] = [deployment.keyOf(dig(template, "sourceRef"), namespace), textAt(template, "chart") ?? ""];
  deployment.names.push(chartNameOf(name));
  if (key.kind === "HelmRepository") {
    const spec = specOfSource(deployment, key);
    const version = scalarText(dig(template, "version")).replace(/^\*$/, "");
    const loaded = await loadRemoteChart(deployment, {
      kind: "chart",
      repository: textOf(spec.url),
      name,
      version,
      isPlainHttp: spec.insecure === true,
    });
    const { files } = loaded.chart;
    return withValuesFiles(loaded, template, (file) =>
      files.has(path.posix.normalize(file)) ? textOfFile(files.get(path.posix.normalize(file))) : undefined,
    );
  }
  const { sources } = deployment;
  const source = await openGitSource(deployment, key);
  const loaded = await loadChartIn(deployment, source, sources.folder(deployment, source, name));
  requireFetched(source, filesUsedBy(loaded.chart));
  return withValuesFiles(loaded, template, (file) => {
    const real = sources.find(deployment, source, file);
    return real && readValuesFile(deployment, real).text;
  });
}

function chartOf(deployment: Deployment): Promise<LoadedChart> {
  const { spec } = deployment;
  if (spec.chartRef === undefined)
    return chartOfTemplate(deployment, dig(spec, "chart", "spec"), deployment.key.namespace);
  const key = sourceOf(deployment);
  const source = specOfSource(deployment, key);
  if (key.kind === "HelmChart") return chartOfTemplate(deployment, source, key.namespace);
  if (key.kind !== "OCIRepository")
    throw new NotFollowed(`installs ${formatKey(key)}, whose content is not read`, REVIEW_HINT);
  const url = textOf(source.url).replace(/\/+$/, "");
  const version = ["digest", "semver", "tag"].map((each) => textAt(source, "ref", each)).find(Boolean) ?? "latest";
  deployment.names.push(chartNameOf(url));
  const [repository, name] = [url.replace(/\/[^/]*$/, ""), path.posix.basename(url)];
  return loadRemoteChart(deployment, {
    kind: "chart",
    repository,
    name,
    version: version.replace("_", "+"),
    isPlainHttp: source.insecure === true,
  });
}

/** Helm runs a hook at its event, and Flux runs a chart's tests only if it is told to. */
function isRunBy(spec: Json): (value: Json) => boolean {
  const isOn = (hook: string): boolean => {
    if (hook.startsWith("test")) return dig(spec, "test", "enable") === true;
    const action = hook.replace(/^(?:pre|post)-/, "").replace("delete", "uninstall");
    return dig(spec, action, "disableHooks") !== true;
  };
  return (value) => hooksOf(value).length === 0 || hooksOf(value).some(isOn);
}

async function patched(
  deployment: Deployment,
  renderer: unknown,
  objects: readonly DeployedObject[],
): Promise<DeployedObject[]> {
  const fields = patchFieldsOf(dig(renderer, "kustomize"));
  if (objects.length === 0 || Object.values(fields).every((each) => listOf(each).length === 0)) return [...objects];
  const files: StagedFiles = new Map(objects.map(({ value }, index) => [`${String(index)}.yaml`, toYaml(value)]));
  files.set(
    "kustomization.yaml",
    toYaml(withFields({ resources: [...files.keys()], buildMetadata: ["originAnnotations"] }, fields)),
  );
  try {
    const outputs = await runKustomize(files, ".", deployment.label, deployment.options);
    return outputs.map(({ value, origin = "" }) => ({
      ...(objects[Number.parseInt(origin)] ?? deployment.object),
      value,
      marked: undefined,
    }));
  } catch (error) {
    if (!(error instanceof ToolFailure)) throw error;
    throw new NotFollowed(
      "has a post-renderer that kustomize refuses",
      "Check its patches against what the chart renders.",
      "failed-build",
    );
  }
}

/** Helm 4 gives hooks to post-renderers and Helm 3 does not. Unless the release says which, both results count. */
async function postRendered(deployment: Deployment, rendered: readonly DeployedObject[]): Promise<DeployedObject[]> {
  const { postRenderers, postRenderStrategy: strategy, commonMetadata } = deployment.spec;
  if (!postRenderers && !commonMetadata) return [...rendered];
  const through = async (given: readonly DeployedObject[]): Promise<DeployedObject[]> => {
    let objects = given;
    for (const renderer of listOf(postRenderers)) objects = await patched(deployment, renderer, objects);
    return objects.map((object) => edited(object, (value) => withCommonMetadata(value, commonMetadata)));
  };
  const hooks = rendered.filter(({ value }) => hooksOf(value).length > 0);
  const ordinary = await through(rendered.filter((each) => !hooks.includes(each)));
  if (strategy === "nohooks") return [...hooks, ...ordinary];
  // A patch without a target fails where its object is not among the hooks.
  const both = await through(hooks).catch(() => through(rendered));
  return [
    ...(strategy === undefined ? hooks : []),
    ...both.filter(({ value }) => hooksOf(value).length > 0),
    ...ordinary,
  ];
}

export const helmRelease: Controller = {
  group: "helm.toolkit.fluxcd.io",
  kind: "HelmRelease",
  isLast: true,
  needs: (deployment) => [
    ...[sourceOf(deployment)].filter((each) => !isBootstrapSource(each)),
    ...valueSourcesOf(deployment),
  ],
  async follow(deployment) {
    const { spec, key } = deployment;
    deployment.destination = remoteClusterOf(spec);
    const { values, unknown } = valuesOfRelease(deployment);
    const chart = await chartOf(deployment);
    const settings = {
      values: [valuesTextOf(values)],
      release: releaseNameOf(spec, key.name),
      namespace: textAt(spec, "targetNamespace") ?? key.namespace,
    };
    const objects = await postRendered(
      deployment,
      await renderRelease(deployment, chart, settings, unknown, isRunBy(spec)),
    );
    for (const object of objects)
      deployment.objects.push(edited(object, (value) => withDefaultNamespace(value, settings.namespace)));
  },
};
