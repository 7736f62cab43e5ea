/** Finds all that lies under the paths that the user named, and gives each thing the name by which the user knows it. */
import { existsSync, statSync } from "node:fs";
import path from "node:path";
import { getOrCreate, UserError } from "@rolegraph/rbac";
import type { PathInput } from "@rolegraph/sources";
import type { Exclusion } from "./exclusions.ts";
import type { InputPath } from "./expanders/expander.ts";
import { unreadable } from "./file-errors.ts";
import { isManifestName } from "./file-kinds.ts";
import type { Revision } from "./git/revision.ts";
import { repositoryAbove, WorkingTree } from "./git/working-tree.ts";
import { isWithin, type PathGap, realPathIfAny, relativePath, type Tree, withheldAround } from "./tree.ts";
import { type Skip, walk, type WalkedFile } from "./walk.ts";

export interface FoundFile extends InputPath {
  readonly real: string;
}

export interface DiscoveredFolder {
  readonly folder: InputPath;
  readonly tree: Tree;
  readonly files: readonly FoundFile[];
  readonly skipped: readonly (FoundFile & Skip)[];
  readonly gaps: readonly (InputPath & PathGap)[];
}

/** What one of the user's paths holds. */
export type Discovered = { readonly given: string } & (DiscoveredFolder | { readonly file: InputPath });

/** The innermost folder that holds all the paths, or the one path itself. */
export function commonFolderOf([first = ".", ...others]: readonly string[]): string {
  const holdsAll = (folder: string): boolean => others.every((each) => !path.relative(folder, each).startsWith(".."));
  let folder = path.normalize(first).replace(/(?<=.)\/$/, "");
  while (!holdsAll(folder)) folder = path.join(folder, "..");
  return folder;
}

function realStart(file: string): string {
  return realPathIfAny(file) ?? path.join(realStart(path.dirname(path.resolve(file))), path.basename(file));
}

export function discover(
  { paths, mayBeEmpty = false, kustomize }: PathInput,
  exclusions: readonly Exclusion[] = [],
  revision?: Revision,
): Discovered[] {
  const common = commonFolderOf(paths);
  const trees = new Map<string | undefined, Tree>();

  const find = (given: string): Discovered | [] => {
    const onDisk = revision ? revision.pathOf(given) : given;
    if (onDisk === undefined)
      throw new UserError(`${given} is outside the repository.`, "With --since, give paths of one repository.");
    const named = (file: string, below: string): InputPath => {
      const shown = path.join(given, below);
      const root = relativePath(common, shown);
      return { path: file, name: revision ? `${revision.ref}:${shown}` : below === "" ? given : shown, root };
    };
    const exists = existsSync(onDisk);
    if ((exists || !mayBeEmpty) && !statSync(onDisk).isDirectory()) return { given, file: named(onDisk, "") };

    const start = realStart(onDisk);
    const repository = repositoryAbove(start);
    const tree = revision ?? getOrCreate(trees, repository, () => new WorkingTree(repository, mayBeEmpty));
    const folder = named(start, "");
    const withName = <Entry extends { path: string }>(entry: Entry): Entry & InputPath => ({
      ...entry,
      ...named(entry.path, path.relative(start, entry.path)),
    });
    const above = withheldAround(tree, start)
      .filter((gap) => isWithin(gap.path, start))
      .map((gap) => ({ ...gap, ...folder }));
    if (!exists && above.length === 0) {
      if (!revision || existsSync(given)) return [];
      throw new UserError(`${given} does not exist, and did not at ${revision.ref}.`, "Check the path.");
    }
    if (!exists || kustomize?.includes(given)) return { given, folder, tree, files: [], skipped: [], gaps: above };

    // What the user names is read, whatever would leave it out as a whole.
    const working = path.resolve(given);
    const active = exclusions.filter((each) => each.isByName === true || !each.matches(working));
    const heedsGit = !tree.isIgnored(start);
    const skip = (entry: WalkedFile): Skip | undefined => {
      const match = active.find((each) => each.matches(path.join(working, entry.path.slice(start.length))));
      if (match) return { reason: match.reason, isClosed: match.isClosed };
      return heedsGit && tree.isIgnored(entry.real) ? { reason: "git ignores it" } : undefined;
    };
    const { files, skipped, gaps } = walk(start, tree, skip);
    return {
      given,
      folder,
      tree,
      files: files.map(withName),
      skipped: skipped.map(withName),
      gaps: [...above, ...gaps.map(withName)],
    };
  };

  return paths.flatMap((given) => {
    try {
      return given === "-"
        ? { given, file: { path: given, name: given, root: path.relative(common, given) } }
        : find(given);
    } catch (error) {
      throw unreadable(given, error);
    }
  });
}

export function holdsNoManifest(folder: string): UserError {
  return new UserError(`${folder} holds no .yaml, .yml or .json file.`, "Check the path.");
}

/** The plain files under the paths, such as snapshots and logs. Those are often kept out of git, so git has no say. */
export function filesAt(paths: readonly string[]): string[] {
  return paths.flatMap((given) => {
    try {
      if (given === "-" || !statSync(given).isDirectory()) return given;
      const start = realStart(given);
      const { files, gaps } = walk(start, new WorkingTree(undefined, false), () => undefined);
      const nameOf = (entry: { path: string }): string => path.join(given, path.relative(start, entry.path));
      const [fault] = gaps;
      if (fault) throw new UserError(`Cannot read ${nameOf(fault)}: ${fault.reason}.`, "Check the path.");
      const names = files.map(nameOf).filter(isManifestName);
      if (names.length === 0) throw holdsNoManifest(given);
      return names;
    } catch (error) {
      throw unreadable(given, error);
    }
  });
}
