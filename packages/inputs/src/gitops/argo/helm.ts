/** The chart of one of an Application's sources. */
import path from "node:path";
import { dig, isRecord, type Json, listOf, textAt, textOf } from "@rolegraph/manifests";
import picomatch from "picomatch";
import type { ValuesText } from "../../expanders/expander.ts";
import { type Chart, textOfFile } from "../../expanders/helm/chart.ts";
import { keysOfPath } from "../../expanders/helm/set-values.ts";
import { relativePath } from "../../tree.ts";
import type { Deployment } from "../deployment.ts";
import { NotFollowed, REVIEW_HINT } from "../not-followed.ts";
import type { GitSource } from "../git-sources.ts";
import { type DeployedObject, hooksOf, scalarText, unknownsIn } from "../objects.ts";
import {
  chartNameOf,
  loadChartIn,
  type LoadedChart,
  loadRemoteChart,
  readValuesFile,
  renderRelease,
  valuesTextOf,
} from "../release.ts";
import { sourcesOf, withEnvironment } from "./spec.ts";

interface Folder {
  readonly source: GitSource;
  readonly folder: string;
}

/** Argo CD has no such events. */
const NEVER_RUN = /^test|rollback$/;

function isRun(value: Json): boolean {
  const hooks = hooksOf(value);
  return (
    hooks.length === 0 ||
    hooksOf(value, "argocd.argoproj.io/hook").length > 0 ||
    hooks.some((each) => !NEVER_RUN.test(each))
  );
}

function loadChart(deployment: Deployment, given: Json, local: Folder | undefined): Promise<LoadedChart> {
  const [url, chart] = [textOf(given.repoURL).replace(/\/+$/, ""), textAt(given, "chart")];
  deployment.names.push(chartNameOf(local ? textOf(given.path) : (chart ?? url)));
  if (local) return loadChartIn(deployment, local.source, local.folder);
  // An address without a scheme is an OCI registry's, and one with oci:// is the chart's own.
  const isWhole = url.startsWith("oci:") && (chart === undefined || url.endsWith(`/${chart}`));
  const repository = isWhole ? url.replace(/\/[^/]*$/, "") : url.includes("://") ? url : `oci://${url}`;
  const version = scalarText(given.targetRevision).replace(/^\*$/, "");
  return loadRemoteChart(deployment, { kind: "chart", repository, name: chart ?? path.posix.basename(url), version });
}

/** Reads the files of a source by their names. Those in a remote chart are read once it is at hand. */
async function filesNamed(
  deployment: Deployment,
  given: Json,
  written: string,
  local: Folder | undefined,
): Promise<(chart: Chart) => ValuesText[]> {
  const { sources, spec } = deployment;
  if (/^[a-z+-]+:\/\//i.test(written))
    throw new NotFollowed("takes values from an address, or through a plugin", REVIEW_HINT);
  const [, ref, rest = ""] = /^\$([^/]+)\/(.*)$/.exec(written) ?? [];
  const lender = ref === undefined ? undefined : sourcesOf(spec).find((each) => each.ref === ref);
  const name = withEnvironment(deployment, given, lender ? rest : written);
  const source = lender ? await sources.open(textOf(lender.repoURL), scalarText(lender.targetRevision)) : local?.source;
  const isPattern = /[*?[]/.test(name);
  const among = (names: Iterable<string>, pattern: string): string[] =>
    [...names].filter((each) => picomatch.isMatch(each, pattern, { dot: true })).sort();
  if (!source) {
    const inner = path.posix.normalize(name);
    return ({ files }) =>
      (isPattern ? among(files.keys(), inner) : [inner].filter((each) => files.has(each))).map((each) => ({
        text: textOfFile(files.get(each)),
      }));
  }
  const from = lender || name.startsWith("/") || !local ? source.top : local.folder;
  const names = isPattern ? among(sources.listing(source), relativePath(source.top, path.join(from, name))) : undefined;
  const files = names?.map((each) => sources.find(deployment, source, each)) ?? [
    sources.find(deployment, source, name, from),
  ];
  const texts = files.flatMap((real) => (real === undefined ? [] : readValuesFile(deployment, real)));
  return () => texts;
}

export async function renderChart(
  deployment: Deployment,
  given: Json,
  destination: string,
  local?: Folder,
): Promise<DeployedObject[]> {
  const { helm } = given;
  const [valueFiles, fileParameters] = [
    listOf(dig(helm, "valueFiles")).map(textOf),
    listOf(dig(helm, "fileParameters")),
  ];
  // Before the chart, whose gap rests on them.
  const readers = new Map<string, (chart: Chart) => ValuesText[]>();
  for (const name of [...valueFiles, ...fileParameters.map((each) => textOf(dig(each, "path")))])
    readers.set(name, await filesNamed(deployment, given, name, local));
  const loaded = await loadChart(deployment, given, local);
  const textsOf = (name: string, mayLack: boolean): ValuesText[] => {
    const texts = readers.get(name)?.(loaded.chart) ?? [];
    if (texts.length > 0 || mayLack) return texts;
    throw new NotFollowed(`takes values from ${name}, which is no file of its source`, "Mend its path.");
  };
  const inline = dig(helm, "valuesObject");
  const parameters = listOf(dig(helm, "parameters")).map((each) => {
    const value = withEnvironment(deployment, given, scalarText(dig(each, "value")));
    // A comma is part of the value, unless that is a list.
    const escaped = /^\{.*\}$/s.test(value) ? value : value.replace(/(?<!\\),/g, "\\,");
    return { name: textOf(dig(each, "name")), escaped, isString: dig(each, "forceString") === true };
  });
  const assignments = (isString: boolean): string[] =>
    parameters.flatMap((each) => (each.isString === isString ? `${each.name}=${each.escaped}` : []));
  const apiVersions = listOf(dig(helm, "apiVersions")).map(textOf);
  const settings = {
    values: [
      ...valueFiles.flatMap((name) => textsOf(name, dig(helm, "ignoreMissingValueFiles") === true)),
      isRecord(inline) ? valuesTextOf(inline) : { text: textOf(dig(helm, "values")) },
    ],
    set: assignments(false),
    setString: assignments(true),
    setFile: fileParameters.map(
      (each) => [textOf(dig(each, "name")), textsOf(textOf(dig(each, "path")), false)[0]?.text ?? ""] as const,
    ),
    release: textAt(helm, "releaseName") ?? deployment.key.name,
    namespace: textAt(helm, "namespace") ?? destination,
    kubernetesVersion: textAt(helm, "kubeVersion") ?? deployment.options.kubernetesVersion,
    apiVersions: apiVersions.length > 0 ? apiVersions : deployment.options.apiVersions,
  };
  const unknown = parameters.flatMap(({ name, escaped }) =>
    unknownsIn(escaped).map((variable) => ({
      from: `the variable ${variable}`,
      paths: [keysOfPath(name)],
      content: "",
    })),
  );
  return renderRelease(deployment, loaded, settings, unknown, isRun);
}
