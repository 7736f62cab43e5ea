/** The copy of a kustomization that kustomize builds: what it refers to and nothing else, with the cache in the place of the network. */
import path from "node:path";
import { isRecord, toYaml } from "@rolegraph/manifests";
import type { StagedFiles, Toolbox } from "../../toolbox.ts";
import { isWithin, relativePath } from "../../tree.ts";
import { unpackChart } from "../helm/archive.ts";
import type { Kustomization, References } from "./references.ts";
import { fieldsOf, fold, textsOf, withFields, withItems } from "./settings.ts";

const LISTS = ["resources", "bases", "components", "generators", "transformers", "validators", "helmcharts"];

export interface Staged {
  readonly files: StagedFiles;
  /** The folder to build. */
  readonly start: string;
  /** The real path of each file. */
  readonly origins: ReadonlyMap<string, string>;
}

export function stagedCopyOf(references: References, toolbox: Toolbox): Staged {
  const { start, tree, cached, kustomizations, links } = references;
  const isLocal = (real: string): boolean => ![...cached.keys()].some((each) => isWithin(each, real));
  const local = [start, ...references.files, ...links.keys(), ...links.values()].filter(isLocal);
  let top = start;
  for (const each of local) while (!isWithin(top, each) && top !== path.dirname(top)) top = path.dirname(top);
  if (tree.root !== undefined && isWithin(tree.root, top)) top = tree.root;
  // The same in every checkout, so that an unchanged root is built once.
  const stagedPathOf = (real: string): string => {
    const clone = [...cached.keys()].find((each) => isWithin(each, real));
    return path.posix.join(
      clone === undefined ? "repository" : `remote/${path.basename(clone)}`,
      relativePath(clone ?? top, real),
    );
  };

  const [files, origins] = [new Map() as StagedFiles, new Map<string, string>()];
  const add = (name: string, real: string): void => {
    files.set(name, toolbox.read(real).bytes);
    origins.set(name, real);
  };
  for (const real of references.files) add(stagedPathOf(real), real);
  for (const [link, real] of links) files.set(stagedPathOf(link), { linkTo: stagedPathOf(real) });

  const rewritten = (folder: string, { settings, substitutes }: Kustomization): object => {
    const [home = "charts"] = fieldsOf(settings, "helmglobals").flatMap((each) => textsOf(each, "charthome"));
    let count = 0;
    return withItems(settings, LISTS, (item) => {
      const substitute = substitutes.get(item);
      if (!substitute) return [item];
      if (substitute.kind === "omitted") return [];
      if (substitute.kind === "folder")
        return [path.posix.relative(stagedPathOf(folder), stagedPathOf(substitute.real))];
      // Kustomize takes files from the kustomization's own folder alone.
      const name = `rolegraph-remote-${String(count++)}`;
      if (substitute.kind === "file") {
        add(`${stagedPathOf(folder)}/${name}`, substitute.real);
        return [name];
      }
      const into = path.posix.join(stagedPathOf(folder), home, name);
      if (!into.startsWith(".."))
        for (const [inner, bytes] of unpackChart(toolbox.read(substitute.real).bytes) ?? [])
          files.set(`${into}/${inner}`, bytes);
      const kept = Object.entries(isRecord(item) ? item : {}).filter(
        ([key]) => !/^(?:name|repo|version)$/.test(fold(key)),
      );
      return [{ ...Object.fromEntries(kept), name }];
    });
  };
  for (const [folder, kustomization] of kustomizations) {
    if (folder !== start && kustomization.substitutes.size === 0) continue;
    const asksOrigins = fieldsOf(kustomization.settings, "buildmetadata").includes("originAnnotations");
    // The field also keeps kustomize from refusing a kustomization from which all was left out.
    const settings = withFields(
      { ...rewritten(folder, kustomization) },
      { buildMetadata: asksOrigins ? [] : ["originAnnotations"] },
    );
    files.set(stagedPathOf(kustomization.file), toYaml(settings));
  }
  return { files, origins, start: stagedPathOf(start) };
}
