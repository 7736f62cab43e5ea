/** Renders the chart of a HelmRelease or an Application. */
import path from "node:path";
import {
  canonicalYaml,
  comparable,
  isRecord,
  type Json,
  textAt,
  toYaml,
  withoutInertValues,
} from "@rolegraph/manifests";
import { formatSource, joinWords } from "@rolegraph/rbac";
import { exists } from "../disk.ts";
import type { ValuesText } from "../expanders/expander.ts";
import { type Chart, ChartLoader, settingsIn } from "../expanders/helm/chart.ts";
import { filesUsedBy } from "../expanders/helm/helm.ts";
import { ChartRelease } from "../expanders/helm/release.ts";
import type { RenderOptions } from "../expanders/helm/render.ts";
import { withoutSecrets } from "../remote/addresses.ts";
import { describeRemote, type Remote } from "../remote/cache.ts";
import { closedTree } from "../tree.ts";
import type { Deployment } from "./deployment.ts";
import { NotFollowed } from "./not-followed.ts";
import type { GitSource } from "./git-sources.ts";
import { type DeployedObject, objectsOfFile } from "./objects.ts";

export interface LoadedChart {
  readonly chart: Chart;
  readonly faults: ChartLoader["faults"];
  readonly shown: string;
  /** Its files are among the user's own, so a gap can stand at them. */
  readonly isOwn: boolean;
}

/** Values that only the cluster knows. */
export interface UnknownValues {
  /** Where they come from, as in "Secret apps/db". */
  readonly from: string;
  /** The keys that they may set. An empty one stands for all. */
  readonly paths: readonly (readonly string[])[];
  /** What the repository holds of them, such as their encrypted text. */
  readonly content: string;
}

const OBJECT = /^["']?kind["']?\s*:/m;

/** A file that is a manifest as well is left to be read as one. */
export function readValuesFile(deployment: Deployment, real: string): ValuesText {
  const { text } = deployment.options.toolbox.read(real);
  const values = settingsIn(text);
  if (!OBJECT.test(text)) deployment.valuesFiles.add(real);
  deployment.restsOn.push(isRecord(values) ? comparable(withoutInertValues(values)) : canonicalYaml(text));
  return { text, real };
}

export const valuesTextOf = (values: unknown): ValuesText => ({ text: toYaml(values ?? {}) });

/** Should the release not be had after all, its gap rests on the chart too. */
function noted(deployment: Deployment, loaded: LoadedChart): LoadedChart {
  const { chart, faults, shown } = loaded;
  deployment.builds.push({
    get whole() {
      return new ChartRelease(chart, faults, shown, { ...deployment.options, values: [], set: [] }).unrendered()
        .content;
    },
  });
  return loaded;
}

export async function loadRemoteChart(
  deployment: Deployment,
  remote: Remote & { kind: "chart" },
): Promise<LoadedChart> {
  const { toolbox, fetch } = deployment.options;
  const loaded = await toolbox.remotes.resolve(fetch, (find) => {
    const archive = find(remote);
    if (archive === undefined) return undefined;
    const loader = new ChartLoader(closedTree(archive), find);
    return { chart: loader.loadArchive(archive), faults: loader.faults };
  });
  const { cause, hint } = loaded
    ? { cause: "is damaged, or too large", hint: "Check its address and version." }
    : toolbox.remotes.whyMissing(remote);
  if (!loaded?.chart) throw new NotFollowed(`installs ${describeRemote(remote)}, which ${cause}`, hint);
  const { chart, faults } = loaded;
  const shown = `${chart.name}@${textAt(chart.metadata, "version") ?? remote.version}`;
  return noted(deployment, { chart, faults, shown, isOwn: false });
}

export async function loadChartIn(deployment: Deployment, source: GitSource, folder: string): Promise<LoadedChart> {
  const { toolbox, fetch } = deployment.options;
  const shown = source.locate(folder).name;
  if (!exists(path.join(folder, "Chart.yaml")))
    throw new NotFollowed(`installs ${shown}, which holds no Chart.yaml`, "Mend its path.");
  const { chart, faults } = await toolbox.remotes.resolve(fetch, (find) => {
    const loader = new ChartLoader(source.tree, find);
    return { chart: loader.load(folder), faults: loader.faults };
  });
  for (const used of filesUsedBy(chart)) deployment.uses.add(used);
  return noted(deployment, { chart, faults, shown, isOwn: source.isOwn });
}

export const chartNameOf = (address: string): string => `chart:${path.posix.basename(withoutSecrets(address))}`;

const overlaps = (one: readonly string[], other: readonly string[]): boolean =>
  one.every((key, index) => (other[index] ?? key) === key);

/** `isRun` tells of an object whether the controller ever applies it, by its hooks. The objects get no namespace here. */
export async function renderRelease(
  deployment: Deployment,
  { chart, faults, shown, isOwn }: LoadedChart,
  settings: Partial<RenderOptions> & { readonly values: readonly ValuesText[]; readonly namespace: string },
  unknown: readonly UnknownValues[],
  isRun: (value: Json) => boolean,
): Promise<DeployedObject[]> {
  const options = { ...deployment.options, set: [], ...settings };
  const release = new ChartRelease(chart, faults, shown, options);
  const { files, gaps, failure, unused = [] } = await release.expand();
  for (const file of unused) deployment.uses.delete(file);
  for (const gap of gaps) {
    // Whoever installs another's chart does not get its other files of values.
    if (!isOwn && gap.unlessUsed !== undefined) continue;
    const reason = failure
      ? `installs ${shown}, and ${gap.reason}`
      : `installs a chart in which ${gap.reason}, at ${formatSource(gap.source)}`;
    const hint = failure ? "Run helm template with its values to see why." : gap.hint;
    const own = deployment.gapOf({
      ...gap,
      reason,
      hint,
      content: failure ? `${deployment.wholeContent()}\n${gap.content}` : gap.content,
    });
    const names = [...new Set([...(own.names ?? []), ...(gap.names ?? [])])];
    deployment.gaps.push(
      isOwn && !failure
        ? { ...gap, names: [...(gap.names ?? []), ...(own.names ?? []).slice(0, 1)] }
        : { ...own, names },
    );
  }
  const deciding = unknown.length > 0 && !failure ? release.decidingPaths() : [];
  const bearing = unknown.filter(({ paths }) => paths.some((keys) => deciding.some((each) => overlaps(keys, each))));
  if (bearing.length > 0)
    deployment.addGap({
      reason: `takes values that bear on access from ${joinWords(
        bearing.map(({ from }) => from),
        3,
      )}, which cannot be read here`,
      hint: "Keep those values in the repository, or ignore it in rolegraph.yaml.",
      content: [release.unrendered().content, ...bearing.map((each) => comparable(each))].join("\n"),
    });
  return files.flatMap((file) => {
    const objects = objectsOfFile(file, options.toolbox.parsed);
    if (!objects) deployment.files.push(file);
    return (objects ?? []).filter(({ value }) => isRun(value));
  });
}
