/** Renders a temporary copy of a chart with the user's helm. */
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { unique } from "@rolegraph/rbac";
import { causeOf } from "../../file-errors.ts";
import { run, ToolFailure } from "../../tool.ts";
import { bytesIn } from "../../tree.ts";
import type { ExpandOptions } from "../expander.ts";
import { type Chart, chartsIn, type Dependency, textOfFile } from "./chart.ts";
import { Marks, REPORT_FILE, REPORT_TEMPLATE } from "./instrument.ts";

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

function inScratch<Result>(work: (folder: string) => Result): Result {
  const folder = mkdtempSync(path.join(tmpdir(), "rolegraph-chart-"));
  try {
    return work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export function pullChart({ name, version, repository }: Dependency): Buffer {
  return inScratch((folder) => {
    const from = repository.startsWith("oci:")
      ? ["--", `${repository.replace(/\/$/, "")}/${name}`]
      : [`--repo=${repository}`, "--", name];
    const invocation = {
      purpose: `fetch the chart ${name}`,
      hint: "Check the dependency's repository and version.",
      cwd: folder,
    };
    run("helm", ["pull", `--version=${version}`, ...from], invocation);
    return bytesIn(path.join(folder, readdirSync(folder)[0] ?? ""));
  });
}

function copy(top: Chart, into: string, marks?: Marks): void {
  const write = (name: string, content: string | Buffer): void => {
    mkdirSync(path.dirname(path.join(into, name)), { recursive: true });
    writeFileSync(path.join(into, name), content);
  };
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

export function render(chart: Chart, shown: string, options: ExpandOptions): Rendering {
  const { values = [], release = "release-name", namespace, kubernetesVersion, apiVersions } = options;
  const flags = [
    "--include-crds",
    `--namespace=${namespace}`,
    // Helm reads this flag's value as a line of CSV.
    ...values.map(
      (file) => `--values=${path.resolve(file).replace(/^.*[,"].*$/s, (name) => `"${name.replaceAll('"', '""')}"`)}`,
    ),
    ...(kubernetesVersion === undefined ? [] : [`--kube-version=${kubernetesVersion}.0`]),
    `--api-versions=${apiVersions.join(",")}`,
  ];
  const invocation = {
    purpose: `render ${shown}`,
    hint: "Give the chart's values with --values, and let helm fetch its dependencies with --fetch.",
  };
  const attempt = (marks?: Marks): RenderedDocument[] =>
    inScratch((folder) => {
      try {
        copy(chart, folder, marks);
      } catch (error) {
        throw new ToolFailure(
          `helm could not render ${shown}: a copy of it cannot be written: ${causeOf(error)}.`,
          "Check the room in the temporary folder.",
        );
      }
      return documentsIn(run("helm", ["template", release, folder, ...flags], invocation));
    });
  try {
    const marks = new Marks();
    const documents = attempt(marks);
    // A template can print a false "# Source:" line, so only the report's own shape is left out.
    const isReport = ({ source, text }: RenderedDocument): boolean =>
      source === REPORT_FILE &&
      /^# Source: .*\napiVersion: v1\nkind: ConfigMap\nmetadata: \{name: rolegraph\}\nmarks: .*\s*$/.test(text);
    marks.read(
      documents
        .filter(isReport)
        .map(({ text }) => text)
        .join(""),
    );
    return { documents: documents.filter((each) => !isReport(each)), marks };
  } catch (error) {
    if (!(error instanceof ToolFailure)) throw error;
    // The chart as it is gives the true message. Should it render, no branch is known to be taken.
    return { documents: attempt(), marks: new Marks() };
  }
}
