/** One release of a chart: the objects that helm renders, and the gaps that are left. */
import path from "node:path";
import { isRecord, type ManifestFile, textAt, withoutInertValues } from "@rolegraph/manifests";
import { groupBy } from "@rolegraph/rbac";
import { ToolFailure } from "../../tool.ts";
import type { BuildGap, Expansion } from "../expander.ts";
import { ChartAccess } from "./access.ts";
import { contentOfDependency, gapsOfRendering } from "./chart-gaps.ts";
import { type Chart, type ChartLoader, type Dependency, settingsIn, settingsOfFile, textOfFile } from "./chart.ts";
import { Dependencies } from "./dependencies.ts";
import { type Instance, instancesOf } from "./instances.ts";
import { Marks } from "./instrument.ts";
import { render, type RenderedDocument, type RenderOptions } from "./render.ts";
import { keysOfPath, nested, valuesOfSet } from "./set-values.ts";
import { templateLinesOf } from "./template-lines.ts";
import { decidingValuePaths } from "./value-paths.ts";

/** A template that is longer than this, or gives more documents, is named without a line. */
const MAX_ALIGNED = { chars: 200_000, documents: 300 };
export const OWN_FILE =
  /^(?:(?:Chart|requirements)\.(?:yaml|lock)|values\.(?:yaml|schema\.json)|\.helmignore|charts\/[^_./][^/]*\.tgz|crds\/.*\.(?:ya?ml|json))$/;
/** What chart-testing installs, one file at a time. */
const VARIANT = /^ci\/[^/]*-values\.yaml$/;

/** Helm's message may quote values, so a gap only tells which of these it was. */
const CAUSES: readonly (readonly [RegExp, string])[] = [
  [/execution error at \((?:[^/]*\/)?([\w./-]+:\d+)/, "it refuses its values, at $1"],
  [/chart requires kubeVersion/, "it is for another version of Kubernetes"],
  [/failed to parse values-\d/, "a file of values is not valid YAML"],
  [/no template "([\w./-]+)"/, "the named template $1 is missing"],
  [
    /(?:template: |parse error (?:at \(|on )|Error: )[^/\s]*\/([\w./-]*templates\/[\w./-]+(?::\d+)?)/,
    "there is an error in $1",
  ],
];

/** The files of values that lie in the chart and that helm takes only when told to. */
export function otherValuesIn({ files }: Chart): string[] {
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

export class ChartRelease {
  /** `shown` is what to call the chart's folder. */
  constructor(
    readonly chart: Chart,
    private readonly faults: ChartLoader["faults"],
    private readonly shown: string,
    private readonly options: RenderOptions,
  ) {}

  get isLibrary(): boolean {
    return textAt(this.chart.metadata, "type") === "library";
  }

  /** The paths into a file of values that decide the chart's RBAC objects and its workloads' accounts. */
  decidingPaths(): string[][] {
    return decidingValuePaths(instancesOf(this.chart, []), new ChartAccess(new Dependencies(this.chart)));
  }

  unrendered(): BuildGap {
    const access = new ChartAccess(new Dependencies(this.chart));
    return this.wholeGap("unexpanded", "the chart was not rendered", "Add --render.", (each) =>
      access.wholeContentOf(each, true),
    );
  }

  /** Without values of the user's, each `ci/*-values.yaml` is rendered too. Its objects have that file as their `root`. */
  async expand(): Promise<Expansion> {
    const { chart, shown, options } = this;
    if (this.isLibrary) return { files: [], gaps: [] };
    const [fault] = this.faults;
    if (fault)
      return this.failed(new ToolFailure(`helm could not render ${shown}: ${fault.reason}.`, "Mend the chart."));
    const hasValues = options.values !== undefined || (options.set?.length ?? 0) > 0;
    const marks = new Marks();
    const attempt = (values: RenderOptions["values"]): Promise<RenderedDocument[] | ToolFailure> =>
      render(chart, shown, { ...options, values }, marks).catch((error: unknown) => {
        if (error instanceof ToolFailure) return error;
        throw error;
      });
    const names = hasValues ? [] : [...chart.files.keys()].filter((name) => VARIANT.test(name));
    const [own, ...variants] = await Promise.all([
      attempt(options.values),
      ...names.map((name) => attempt([{ text: textOfFile(chart.files.get(name)) }])),
    ]);

    const instances = this.instances();
    const seen = new Set(own instanceof ToolFailure ? [] : own.map(({ text }) => text));
    const ofVariants = variants.flatMap((documents, index) => {
      const name = names[index] ?? "";
      const via = { name: `the values ${path.join(shown, name)}` };
      const added = documents instanceof ToolFailure ? [] : documents.filter(({ text }) => !seen.has(text));
      for (const { text } of added) seen.add(text);
      return this.filesOf(added, instances).map((file) => ({ ...file, via, root: name, isSpare: true }));
    });
    if (own instanceof ToolFailure)
      return ofVariants.length > 0 ? { files: ofVariants, gaps: this.failed(own).gaps } : this.failed(own);
    const documents = [own, ...variants].flatMap((each) => (each instanceof ToolFailure ? [] : each));
    const { gaps, unused } = gapsOfRendering(chart, {
      shown,
      instances,
      rendering: { documents, marks },
      hasValues,
      remotes: options.toolbox.remotes,
    });
    const ofFailures = variants.flatMap((failure, index): BuildGap | [] => {
      const name = names[index] ?? "";
      if (!(failure instanceof ToolFailure)) return [];
      return {
        type: "failed-build",
        source: { file: path.join(shown, name), line: 1 },
        reason: `helm could not render the chart with these values${this.causeOf(failure)}`,
        hint: "Run helm template with this file to see why.",
        names: [`chart:${chart.name}`],
        content: JSON.stringify(withoutInertValues(settingsOfFile(chart.files.get(name)))) ?? "",
      };
    });
    // The last definition of an object keeps its name.
    return { files: [...ofVariants, ...this.filesOf(own, instances)], gaps: [...gaps, ...ofFailures], unused };
  }

  private instances(): Instance[] {
    const { chart } = this;
    const { values = [], set = [], setString = [], setFile = [] } = this.options;
    const given = [
      ...values.map(({ text }) => settingsIn(text)),
      ...[...set, ...setString].flatMap(valuesOfSet),
      ...setFile.map(([key, text]) => nested(keysOfPath(key), text)),
    ];
    const taken = new Set(values.flatMap(({ real }) => real ?? []));
    const others = otherValuesIn(chart).filter((name) => !taken.has(chart.files.get(name)?.real ?? ""));
    return instancesOf(chart, [
      ...given.map((each) => ({ name: "", values: each })),
      ...others.map((name) => ({ name, values: settingsOfFile(chart.files.get(name)) })),
    ]);
  }

  /** A file for each document, named after its template. */
  private filesOf(documents: readonly RenderedDocument[], instances: readonly Instance[]): ManifestFile[] {
    const bySource = groupBy(documents, ({ source }) => source);
    return documents.map(({ source, text }) => {
      const { chart, prefix = "" } = instances.findLast((each) => source.startsWith(each.prefix)) ?? {};
      const name = source.slice(prefix.length);
      const template =
        (bySource.get(source)?.length ?? 0) <= MAX_ALIGNED.documents ? textOfFile(chart?.files.get(name)) : "";
      return {
        name: path.join(this.shown, chart?.folder ?? "", name),
        text,
        lines: template.length > MAX_ALIGNED.chars ? [] : templateLinesOf(template, text),
      };
    });
  }

  private causeOf({ message }: ToolFailure): string {
    const [missing] = this.chart.missing;
    const known = CAUSES.flatMap(([pattern, words]) => pattern.exec(message)?.[0].replace(pattern, words) ?? []);
    const cause = this.faults[0]?.reason ?? (missing && `the dependency ${missing.name} is not in charts/`) ?? known[0];
    return cause === undefined ? "" : `: ${cause}`;
  }

  private failed(failure: ToolFailure): Expansion {
    const hint = "Run helm template on its folder to see why. It may need --values or --fetch.";
    const access = new ChartAccess(new Dependencies(this.chart));
    const gap = this.wholeGap("failed-build", `helm could not render it${this.causeOf(failure)}`, hint, (instance) =>
      [
        access.wholeContentOf(instance, true),
        ...[...instance.chart.templates.keys()]
          .filter((name) => !name.endsWith("NOTES.txt"))
          .map((name) => textOfFile(instance.chart.files.get(name))),
        ...instance.layers.map(({ values }) => JSON.stringify(withoutInertValues(values))),
      ].join("\n"),
    );
    return { files: [], gaps: [gap], failure };
  }

  /** What git ignores is left out, since only one side of a change may have it. The dependency's version stands for it. */
  private wholeGap(
    type: BuildGap["type"],
    reason: string,
    hint: string,
    contentOf: (instance: Instance) => string,
  ): BuildGap {
    const contents = this.instances().flatMap((instance) => {
      const { chart } = instance;
      const isAtHand = ({ name }: Dependency): boolean =>
        chart.subcharts.some((each) => each.name === name && !each.isFetched);
      const remote = chart.dependencies.filter((each) => !isAtHand(each));
      return chart.isFetched ? [] : [contentOf(instance), ...remote.map((each) => contentOfDependency(each, instance))];
    });
    const content = [...contents, ...this.faults.map((each) => each.content)].filter(Boolean).join("\n");
    const source = { file: path.join(this.shown, "Chart.yaml"), line: 1 };
    return { type, source, reason, hint, names: [`chart:${this.chart.name}`], content };
  }
}
