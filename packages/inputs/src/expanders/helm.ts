import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { decodeText, type ManifestFile, textAt } from "@rolegraph/manifests";
import { getOrCreate, groupBy } from "@rolegraph/rbac";
import { settingsIn } from "../settings-file.ts";
import { run } from "../tool.ts";
import type { Expander, ExpandOptions, InputPath } from "./expander.ts";
import { templateLinesOf } from "./template-lines.ts";

/** A template that is longer than this, or gives more documents, is named without a line. */
const MAX_ALIGNED = { chars: 200_000, documents: 300 };

export function isChart(folder: string): boolean {
  return existsSync(path.join(folder, "Chart.yaml"));
}

/** A file for each document, named after its template. */
function renderChart(
  { path: folder, name: shown }: InputPath,
  { values, release = "release-name", namespace, kubernetesVersion }: ExpandOptions,
): ManifestFile[] {
  if (textAt(settingsIn(path.join(folder, "Chart.yaml")), "type") === "library") return [];
  const flags = [
    "--include-crds",
    `--namespace=${namespace}`,
    // Helm reads this flag's value as a line of CSV.
    ...values.map(
      (file) => `--values=${path.resolve(file).replace(/^.*[,"].*$/s, (name) => `"${name.replaceAll('"', '""')}"`)}`,
    ),
    ...(kubernetesVersion === undefined ? [] : [`--kube-version=${kubernetesVersion}.0`]),
  ];
  const hint = "Give the chart's values with --values, and fetch its dependencies with: helm dependency build";
  const output = run("helm", ["template", release, path.resolve(folder), ...flags], {
    purpose: `render ${shown}`,
    hint,
  });

  let source = "Chart.yaml";
  const documents = output
    .split(/^---[ \t]*\r?\n/m)
    .filter((text) => /\S/.test(text))
    .map((text) => {
      // The first part is the chart's name, which need not be its folder's.
      source = /^# Source: [^/\n]*\/(.+?)\r?$/m.exec(text)?.[1] ?? source;
      return { source, text };
    });
  const bySource = groupBy(documents, (each) => each.source);
  const templates = new Map<string, string>();
  return documents.map((each) => {
    const template = getOrCreate(templates, each.source, () => {
      const file = path.join(folder, each.source);
      // A packed dependency's templates are in no file.
      return existsSync(file) && (bySource.get(each.source)?.length ?? 0) <= MAX_ALIGNED.documents
        ? decodeText(readFileSync(file))
        : "";
    });
    return {
      name: path.join(shown, each.source),
      text: each.text,
      lines: template.length > MAX_ALIGNED.chars ? [] : templateLinesOf(template, each.text),
    };
  });
}

export const helm: Expander = { name: "helm", claims: isChart, mayHoldInput: () => false, expand: renderChart };
