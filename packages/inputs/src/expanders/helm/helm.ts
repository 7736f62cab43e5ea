import { existsSync } from "node:fs";
import path from "node:path";
import { isRecord, type ManifestFile, textAt, withoutInertValues } from "@rolegraph/manifests";
import { groupBy } from "@rolegraph/rbac";
import { ToolFailure } from "../../tool.ts";
import { bytesIn, isWithin, realPathIfAny, type Tree } from "../../tree.ts";
import type { Build, BuildGap, Expander, ExpandOptions, InputPath } from "../expander.ts";
import { ChartAccess } from "./access.ts";
import { contentOfDependency, gapsOfRendering } from "./chart-gaps.ts";
import { type Chart, ChartLoader, chartsIn, type Dependency, settingsOfFile, textOfFile } from "./chart.ts";
import { Dependencies, filesReadBy } from "./dependencies.ts";
import { type Instance, instancesOf } from "./instances.ts";
import { isPartial } from "./instrument.ts";
import { pullChart, render, type Rendering } from "./render.ts";
import { templateLinesOf } from "./template-lines.ts";
import { decidingValuePaths } from "./value-paths.ts";

/** A template that is longer than this, or gives more documents, is named without a line. */
const MAX_ALIGNED = { chars: 200_000, documents: 300 };
const OWN_FILE =
  /^(?:(?:Chart|requirements)\.(?:yaml|lock)|values\.(?:yaml|schema\.json)|\.helmignore|charts\/[^_./][^/]*\.tgz|crds\/.*\.(?:ya?ml|json))$/;
const OBJECT = /^\s{0,4}["']?kind["']?\s*:|^\{.*"kind"/m;

/** The files of values that lie in the chart and that helm takes only when told to. */
function otherValuesIn({ files }: Chart): string[] {
  return [...files.keys()].filter((name) => {
    if (
      !/^ci\/.*\.ya?ml$|values.*\.(?:ya?ml|json)$/.test(name) ||
      /^(?:templates|charts|crds)\//.test(name) ||
      OWN_FILE.test(name)
    )
      return false;
    const values = settingsOfFile(files.get(name));
    return isRecord(values) && !("kind" in values && "apiVersion" in values);
  });
}

function filesUsedBy(chart: Chart): string[] {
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
  const own = [...files.keys()].filter((name) => OWN_FILE.test(name) || (templates.has(name) && !isPlainObject(name)));
  return [...own, ...named, ...otherValuesIn(chart)].flatMap((name) => files.get(name)?.real ?? []);
}

/** A file for each document, named after its template. */
function filesOf({ documents }: Rendering, instances: readonly Instance[], shown: string): ManifestFile[] {
  const bySource = groupBy(documents, ({ source }) => source);
  return documents.map(({ source, text }) => {
    const { chart, prefix = "" } = instances.findLast((each) => source.startsWith(each.prefix)) ?? {};
    const name = source.slice(prefix.length);
    const template =
      (bySource.get(source)?.length ?? 0) <= MAX_ALIGNED.documents ? textOfFile(chart?.files.get(name)) : "";
    return {
      name: path.join(shown, chart?.folder ?? "", name),
      text,
      lines: template.length > MAX_ALIGNED.chars ? [] : templateLinesOf(template, text),
    };
  });
}

function open(folder: InputPath, tree: Tree, options: ExpandOptions): Build {
  const loader = new ChartLoader(tree);
  const local = loader.load(folder.path);
  const isLibrary = textAt(local.metadata, "type") === "library";
  const instancesWith = (chart: Chart): Instance[] => {
    const given = options.values
      ?.filter(existsSync)
      .map((file) => ({ name: "", values: settingsOfFile({ bytes: () => bytesIn(file) }) }));
    const taken = new Set(options.values?.map((file) => realPathIfAny(file)));
    const others = otherValuesIn(chart).filter((name) => !taken.has(chart.files.get(name)?.real));
    return instancesOf(chart, [
      ...(given ?? []),
      ...others.map((name) => ({ name, values: settingsOfFile(chart.files.get(name)) })),
    ]);
  };
  /** What git ignores is left out, since only one side of a change may have it. The dependency's version stands for it. */
  const wholeGap = (
    type: BuildGap["type"],
    reason: string,
    hint: string,
    contentOf: (instance: Instance) => string,
  ): BuildGap => {
    const contents = instancesWith(local).flatMap((instance) => {
      const { chart } = instance;
      const isAtHand = ({ name }: Dependency): boolean =>
        chart.subcharts.some((each) => each.name === name && !each.isFetched);
      const remote = chart.dependencies.filter((each) => !isAtHand(each));
      return chart.isFetched ? [] : [contentOf(instance), ...remote.map((each) => contentOfDependency(each, instance))];
    });
    const content = [...contents, ...loader.faults.map((each) => each.content)].filter(Boolean).join("\n");
    return {
      type,
      source: { file: path.join(folder.name, "Chart.yaml"), line: 1 },
      reason,
      hint,
      names: [`chart:${local.name}`],
      content,
    };
  };
  const subcharts = chartsIn(local)
    .slice(1)
    .flatMap(({ files }) => files.get("Chart.yaml")?.real ?? []);

  return {
    uses: new Set(chartsIn(local).flatMap(filesUsedBy)),
    includes: new Set(
      isLibrary
        ? []
        : subcharts
            .map((file) => path.dirname(file))
            .filter((each) => isWithin(path.join(folder.path, "charts"), each)),
    ),
    decidingValues: () => ({
      name: local.name,
      paths: decidingValuePaths(instancesOf(local, []), new ChartAccess(new Dependencies(local))),
    }),
    withoutTool() {
      if (isLibrary) return { files: [], gaps: [] };
      const access = new ChartAccess(new Dependencies(local));
      const gap = wholeGap("unexpanded", "the chart was not rendered", "Add --render.", (each) =>
        access.wholeContentOf(each, true),
      );
      return { files: [], gaps: gap.content === "" ? [] : [gap] };
    },
    expand() {
      if (isLibrary) return { files: [], gaps: [] };
      const fetching =
        options.fetch && chartsIn(local).some(({ missing }) => missing.length > 0)
          ? new ChartLoader(tree, pullChart)
          : undefined;
      const chart = fetching?.load(folder.path) ?? local;
      const [fault] = (fetching ?? loader).faults;
      if (fault) throw new ToolFailure(`helm could not render ${folder.name}: ${fault.reason}.`, "Mend the chart.");
      const rendering = render(chart, folder.name, options);
      const instances = instancesWith(chart);
      return {
        files: filesOf(rendering, instances, folder.name),
        ...gapsOfRendering(chart, {
          shown: folder.name,
          instances,
          rendering,
          hasValues: options.values !== undefined,
        }),
      };
    },
    failed() {
      const cause =
        loader.faults[0]?.reason ?? (local.missing[0] && `the dependency ${local.missing[0].name} is not in charts/`);
      const hint = "Run helm template on its folder to see why. It may need --values or --fetch.";
      const access = new ChartAccess(new Dependencies(local));
      return wholeGap("failed-build", `helm could not render it${cause ? `: ${cause}` : ""}`, hint, (instance) =>
        [
          access.wholeContentOf(instance, true),
          ...[...instance.chart.templates.keys()]
            .filter((name) => !name.endsWith("NOTES.txt"))
            .map((name) => textOfFile(instance.chart.files.get(name))),
          ...instance.layers.map(({ values }) => JSON.stringify(withoutInertValues(values))),
        ].join("\n"),
      );
    },
  };
}

export const helm: Expander = { claims: (name) => name === "Chart.yaml", open };
