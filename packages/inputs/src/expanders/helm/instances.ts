/** A chart as it is used: a subchart once for each of its aliases, with the values that reach it. */
import { dig } from "@rolegraph/manifests";
import type { Chart, Dependency } from "./chart.ts";

export interface ValuesFile {
  /** In the chart's folder, or empty for those that always count. */
  readonly name: string;
  readonly values: unknown;
}

export interface Instance {
  readonly chart: Chart;
  /** As helm names its files, such as `charts/alias/`. */
  readonly prefix: string;
  readonly layers: readonly ValuesFile[];
  readonly parent?: Instance;
  readonly dependency?: Dependency;
}

export function layersUnder(layers: readonly ValuesFile[], key: string): ValuesFile[] {
  return layers.flatMap(({ name, values }) => [
    { name, values: typeof values === "string" ? values : dig(values, key) },
    { name, values: { global: dig(values, "global") } },
  ]);
}

export function instancesOf(
  chart: Chart,
  given: readonly ValuesFile[],
  place: Omit<Instance, "chart" | "layers"> = { prefix: "" },
): Instance[] {
  const uses = chart.subcharts.flatMap((subchart) => {
    const dependencies = chart.dependencies.filter(({ name }) => name === subchart.name);
    return (dependencies.length > 0 ? dependencies : [undefined]).map((dependency) => ({
      subchart,
      dependency,
      key: dependency?.key ?? subchart.name,
    }));
  });
  const own = [{ name: "", values: chart.values }, ...given];
  const fromBelow = uses.map(({ subchart, key }) => ({ name: "", values: { [key]: subchart.values } }));
  const parent = { ...place, chart, layers: [...own, ...fromBelow] };
  return [
    parent,
    ...uses.flatMap(({ subchart, dependency, key }) =>
      instancesOf(subchart, layersUnder(own, key), { prefix: `${place.prefix}charts/${key}/`, parent, dependency }),
    ),
  ];
}
