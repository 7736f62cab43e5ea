import path from "node:path";
import { textAt } from "@rolegraph/manifests";
import { isWithin } from "../../tree.ts";
import type { Build, Checkout, Expander, ExpandOptions, InputPath } from "../expander.ts";
import { type Chart, ChartLoader, chartsIn, textOfFile } from "./chart.ts";
import { filesReadBy } from "./dependencies.ts";
import { isPartial } from "./instrument.ts";
import { ChartRelease, otherValuesIn, OWN_FILE } from "./release.ts";

const OBJECT = /^\s{0,4}["']?kind["']?\s*:|^\{.*"kind"/m;

/** Those of the chart and its subcharts that a release reads. */
export function filesUsedBy(top: Chart): string[] {
  return chartsIn(top).flatMap((chart) => {
    const { files, templates, metadata } = chart;
    const isLibrary = textAt(metadata, "type") === "library";
    const named = [...templates.values()]
      .flat()
      .flatMap(({ leaves }) =>
        leaves.flatMap(({ type, text }) =>
          type === "action" && /\bFiles\.\w+\s+"/.test(text) ? filesReadBy(text, chart) : [],
        ),
      );
    // Helm writes nothing of these, so an object in one is left to others.
    const isPlainObject = (name: string): boolean => {
      const text = textOfFile(files.get(name));
      return (isLibrary || isPartial(name)) && !text.includes("{{") && OBJECT.test(text);
    };
    const own = [...files.keys()].filter(
      (name) => OWN_FILE.test(name) || (templates.has(name) && !isPlainObject(name)),
    );
    return [...own, ...named, ...otherValuesIn(chart)].flatMap((name) => files.get(name)?.real ?? []);
  });
}

/** The real folders of the chart's dependencies. */
function subchartFoldersOf(chart: Chart): string[] {
  return chartsIn(chart)
    .slice(1)
    .flatMap(({ files }) => files.get("Chart.yaml")?.real ?? [])
    .map((file) => path.dirname(file));
}

function open(folder: InputPath, { tree }: Checkout, options: ExpandOptions): Build {
  const releaseWith = (loader: ChartLoader): ChartRelease =>
    new ChartRelease(loader.load(folder.path), loader.faults, folder.name, options);
  const local = releaseWith(new ChartLoader(tree));
  const { chart, isLibrary } = local;
  return {
    uses: new Set(filesUsedBy(chart)),
    includes: new Set(
      isLibrary ? [] : subchartFoldersOf(chart).filter((each) => isWithin(path.join(folder.path, "charts"), each)),
    ),
    decidingValues: () => ({ name: chart.name, paths: local.decidingPaths() }),
    withoutTool: () => ({
      files: [],
      gaps: isLibrary ? [] : [local.unrendered()].filter(({ content }) => content !== ""),
    }),
    async expand() {
      if (chartsIn(chart).every(({ missing }) => missing.length === 0)) return local.expand();
      const { toolbox, fetch } = options;
      return (await toolbox.remotes.resolve(fetch, (find) => releaseWith(new ChartLoader(tree, find)))).expand();
    },
  };
}

export const helm: Expander = { claims: (name) => name === "Chart.yaml", open };
