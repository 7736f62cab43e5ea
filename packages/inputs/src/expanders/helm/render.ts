/** Renders a temporary copy of a chart with the user's helm. */
import { unique } from "@rolegraph/rbac";
import { ToolFailure } from "../../tool.ts";
import type { StagedFiles } from "../../toolbox.ts";
import type { ExpandOptions } from "../expander.ts";
import { type Chart, chartsIn, textOfFile } from "./chart.ts";
import { type Marks, REPORT_FILE, REPORT_TEMPLATE } from "./instrument.ts";

export interface RenderedDocument {
  /** The template's path, with each subchart under its alias. */
  readonly source: string;
  readonly text: string;
}

export interface Rendering {
  readonly documents: readonly RenderedDocument[];
  readonly marks: Marks;
}

/** Archives are unpacked in the copy. A schema only refuses values, and helm would follow its references over the network. */
const NOT_COPIED = /^charts\/|^values\.schema\.json$/;
const ALWAYS_COPIED = /^(?:templates|crds)\/|^(?:(?:Chart|requirements|values)\.yaml|\.helmignore)$/;

export interface RenderOptions extends ExpandOptions {
  readonly setString?: readonly string[];
  /** The texts for `--set-file`, by key. */
  readonly setFile?: readonly (readonly [key: string, text: string])[];
}

function copyOf(top: Chart, marks?: Marks): StagedFiles {
  const copy: StagedFiles = new Map();
  const write = (name: string, content: string | Buffer): void => void copy.set(`chart/${name}`, content);
  const charts = chartsIn(top);
  const readsFiles = charts.some(({ files, templates }) =>
    [...templates.keys(), "values.yaml"].some((name) => /\bFiles\b|\btpl\b/.test(textOfFile(files.get(name)))),
  );
  for (const { folder, files, templates, missing } of charts) {
    for (const [name, file] of files) {
      // The notes hold no object, and often read the values of a dependency.
      if (missing.length > 0 && name === "templates/NOTES.txt") continue;
      const parsed = templates.get(name);
      if (parsed && marks) write(folder + name, marks.instrument(textOfFile(file), parsed));
      else if (ALWAYS_COPIED.test(name) || (readsFiles && !NOT_COPIED.test(name))) write(folder + name, file.bytes());
    }
    // Helm refuses a chart that lacks a dependency. With an empty one in its place, the rest can be answered.
    for (const [index, name] of unique(missing.map((each) => each.name)).entries())
      write(
        `${folder}charts/missing+${index}/Chart.yaml`,
        JSON.stringify({ apiVersion: "v2", name, version: "0.0.0" }),
      );
  }
  if (marks) write(REPORT_FILE, REPORT_TEMPLATE);
  return copy;
}

function documentsIn(output: string): RenderedDocument[] {
  let source = "Chart.yaml";
  return output
    .split(/^---[ \t]*\r?\n/m)
    .filter((text) => /\S/.test(text))
    .map((text) => {
      // The first part is the chart's name, which need not be its folder's.
      source = /^# Source: [^/\n]*\/(.+?)\r?$/m.exec(text)?.[1] ?? source;
      return { source, text };
    });
}

/** Notes in `marks` which branches it took. Throws a ToolFailure if helm fails. */
export async function render(
  chart: Chart,
  shown: string,
  options: RenderOptions,
  marks: Marks,
): Promise<RenderedDocument[]> {
  const { values = [], set = [], setString = [], setFile = [], release = "release-name", kubernetesVersion } = options;
  const given = [...values.map(({ text }) => text), ...setFile.map(([, text]) => text)];
  const nameOf = (index: number): string => `values-${String(index + 1)}.yaml`;
  const flags = [
    "--include-crds",
    `--namespace=${options.namespace}`,
    ...values.map((_, index) => `--values=${nameOf(index)}`),
    ...set.map((each) => `--set=${each}`),
    ...setString.map((each) => `--set-string=${each}`),
    // A key must not name a further file.
    ...setFile.map(
      ([key], index) => `--set-file=${key.replace(/(?<!\\)[,=]/g, "\\$&")}=${nameOf(values.length + index)}`,
    ),
    ...(kubernetesVersion === undefined ? [] : [`--kube-version=${kubernetesVersion.replace(/^v?\d+\.\d+$/, "$&.0")}`]),
    `--api-versions=${options.apiVersions.join(",")}`,
  ];
  const invocation = {
    purpose: `render ${shown}`,
    hint: "Give the chart's values with --values or --set, and let helm fetch its dependencies with --fetch.",
  };
  const attempt = async (files: StagedFiles): Promise<RenderedDocument[]> => {
    for (const [index, text] of given.entries()) files.set(nameOf(index), text);
    return documentsIn(
      await options.toolbox.runOn(files, "helm", ["template", ...flags, "--", release, "./chart"], invocation),
    );
  };
  try {
    const documents = await attempt(copyOf(chart, marks));
    // A template can print a false "# Source:" line, so only the report's own shape is left out.
    const isReport = ({ source, text }: RenderedDocument): boolean =>
      source === REPORT_FILE &&
      /^# Source: .*\napiVersion: v1\nkind: ConfigMap\nmetadata: \{name: rolegraph\}\nmarks: .*\s*$/.test(text);
    for (const { text } of documents.filter(isReport)) marks.read(text);
    return documents.filter((each) => !isReport(each));
  } catch (error) {
    if (!(error instanceof ToolFailure)) throw error;
    // The chart as it is gives the true message. Should it render, no branch is known to be taken.
    return attempt(copyOf(chart));
  }
}
