import { existsSync } from "node:fs";
import path from "node:path";
import { dig, type ManifestFile, textAt } from "@rolegraph/manifests";
import { UserError } from "@rolegraph/rbac";
import { settingsIn } from "../settings-file.ts";
import { runIfInstalled } from "../tool.ts";
import type { Expander, InputPath } from "./expander.ts";
import { isChart } from "./helm.ts";

const NAMES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

function kustomizationIn(folder: string): string | undefined {
  return NAMES.map((name) => path.join(folder, name)).find((file) => existsSync(file));
}

function settingsOf(folder: string): unknown {
  const file = kustomizationIn(folder);
  return file && settingsIn(file);
}

/** Leaves out the bases and components of the others, which reach a cluster only through those. */
function outermost(folders: readonly string[]): string[] {
  const settings = new Map(folders.map((folder) => [folder, settingsOf(folder)]));
  const partsOf = ([folder, value]: [string, unknown]): string[] =>
    ["resources", "bases", "components"]
      .flatMap((key) => dig(value, key))
      .flatMap((entry) => (typeof entry === "string" ? path.resolve(folder, entry) : []));
  const included = new Set([...settings].flatMap(partsOf));
  const whole = folders.filter((folder) => textAt(settings.get(folder), "kind") !== "Component");
  const roots = whole.filter((folder) => !included.has(path.resolve(folder)));
  // Kustomizations that include one another are built, so that the tool says what is wrong.
  return roots.length > 0 ? roots : whole;
}

/** Kustomize does not say where an object came from, so all places point to the kustomization. */
function buildKustomization({ path: folder, name: shown }: InputPath): ManifestFile[] {
  const file = kustomizationIn(folder);
  if (!file)
    throw new UserError(
      `${shown} holds no kustomization.yaml.`,
      "Give the folder that does, or plain manifests with -f.",
    );
  const [target, invocation] = [
    path.resolve(folder),
    { purpose: `build ${shown}`, hint: "Mend the kustomization, or build it yourself and pipe the result to -f -." },
  ];
  const text =
    runIfInstalled("kustomize", ["build", target], invocation) ??
    runIfInstalled("kubectl", ["kustomize", target], invocation);
  if (text === undefined)
    throw new UserError(
      `kustomize or kubectl is needed to build ${shown}, and neither is on the PATH.`,
      "Install one of them.",
    );
  return [{ name: path.join(shown, path.basename(file)), text, lines: [] }];
}

export const kustomize: Expander = {
  name: "kustomize",
  claims: (folder) => kustomizationIn(folder) !== undefined,
  // A chart there is the kustomization's to inflate.
  mayHoldInput: (below) => !isChart(below) || path.basename(path.dirname(below)) !== "charts",
  roots: outermost,
  expand: buildKustomization,
};
