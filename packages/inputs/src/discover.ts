/** Finds all that lies under the paths that the user named, and gives each thing the name by which the user knows it. */
import { statSync } from "node:fs";
import path from "node:path";
import { UserError } from "@rolegraph/rbac";
import type { PathInput } from "@rolegraph/sources";
import { exists as isThere, realPathIfAny, storedPathOf } from "./disk.ts";
import type { Exclusion } from "./exclusions.ts";
import type { Checkout, InputPath } from "./expanders/expander.ts";
import { unreadable } from "./file-errors.ts";
import { isManifestName } from "./file-kinds.ts";
import { headOf } from "./foreign/file-content.ts";
import type { Revision } from "./git/revision.ts";
import { repositoryAbove, WorkingTree } from "./git/working-tree.ts";
import type { Toolbox } from "./toolbox.ts";
import { isWithin, type PathGap, relativePath, withheldAround } from "./tree.ts";
import { type Skip, walk, type WalkedFile } from "./walk.ts";

export interface FoundFile extends InputPath {
  readonly real: string;
}

export interface DiscoveredFolder {
  readonly folder: InputPath;
  readonly files: readonly FoundFile[];
  readonly skipped: readonly (FoundFile & Skip)[];
  readonly gaps: readonly (InputPath & PathGap)[];
  /** The real path of each that was listed. */
  readonly folders: readonly string[];
}

/** What one of the user's paths holds. */
export type Discovered = {
  readonly given: string;
  /** The repository around it. `start` is the real folder that it is, or is in. */
  checkout(): Checkout & { readonly start: string };
} & (DiscoveredFolder | { readonly file: InputPath });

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
  exclusions: readonly Exclusion[],
  toolbox: Toolbox,
  revision?: Revision,
): Discovered[] {
  const common = commonFolderOf(paths);
  const nameOf = (shown: string): string => (revision ? `${revision.ref}:${shown}` : shown);

  /** `given` and `onDisk` are the same folder. */
  const checkoutAt = (given: string, onDisk: string): ReturnType<Discovered["checkout"]> => {
    const start = realStart(onDisk);
    const [shownStart, rootStart] = [path.join(given, "."), relativePath(common, given)];
    const joined = (folder: string, below: string): string =>
      folder === "" || folder === "." ? below : `${folder.replace(/[/\\]$/, "")}/${below}`;
    const locate = (file: string): InputPath => {
      // Nearly every path is below the start, and a large repository has many.
      if (path.sep === "/" && file.startsWith(`${start}/`)) {
        const below = file.slice(start.length + 1);
        return { path: file, name: nameOf(joined(shownStart, below)), root: joined(rootStart, below) };
      }
      const shown = path.join(given, path.relative(start, file));
      return { path: file, name: nameOf(file === start ? given : shown), root: relativePath(common, shown) };
    };
    return { start, locate, tree: revision ?? toolbox.workingTree(repositoryAbove(start), mayBeEmpty) };
  };

  const find = (given: string): Discovered | [] => {
    const onDisk = revision ? revision.pathOf(given) : given;
    if (onDisk === undefined)
      throw new UserError(`${given} is outside the repository.`, "With --since, give paths of one repository.");
    const exists = isThere(onDisk);
    if ((exists || !mayBeEmpty) && !statSync(storedPathOf(onDisk)).isDirectory()) {
      const file = { path: onDisk, name: nameOf(given), root: relativePath(common, given) };
      return { given, file, checkout: () => checkoutAt(path.dirname(given), path.dirname(onDisk)) };
    }

    const own = checkoutAt(given, onDisk);
    const { start, tree } = own;
    const checkout = (): typeof own => own;
    const folder = own.locate(start);
    const withName = <Entry extends { path: string }>(entry: Entry): Entry & InputPath => ({
      ...entry,
      ...own.locate(entry.path),
    });
    const above = withheldAround(tree, start)
      .filter((gap) => isWithin(gap.path, start))
      .map((gap) => ({ ...gap, ...folder }));
    if (!exists && above.length === 0) {
      if (!revision || isThere(given)) return [];
      throw new UserError(`${given} does not exist, and did not at ${revision.ref}.`, "Check the path.");
    }
    if (!exists || kustomize?.includes(given))
      return { given, checkout, folder, files: [], skipped: [], gaps: above, folders: [] };

    // What the user names is read, whatever would leave it out as a whole.
    const working = path.resolve(given);
    const active = exclusions.filter((each) => each.isByName === true || !each.matches(working));
    const heedsGit = !tree.isIgnored(start);
    const skip = (entry: WalkedFile): Skip | undefined => {
      const match = active.find((each) => each.matches(path.join(working, entry.path.slice(start.length))));
      if (match) return { reason: match.reason, isClosed: match.isClosed };
      return heedsGit && tree.isIgnored(entry.real) ? { reason: "git ignores it" } : undefined;
    };
    const { files, skipped, gaps, folders } = walk(start, tree, skip);
    return {
      given,
      checkout,
      folder,
      folders,
      files: files.map(({ path: file, real }) => Object.assign(own.locate(file), { real })),
      skipped: skipped.map(withName),
      gaps: [...above, ...gaps.map(withName)],
    };
  };

  return paths.flatMap((given) => {
    try {
      return given === "-"
        ? {
            given,
            file: { path: given, name: given, root: path.relative(common, given) },
            checkout: () => checkoutAt(".", "."),
          }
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

/** Whether a snapshot is among the files under the paths. Each begins by saying what it is. */
export function holdsSnapshots(paths: readonly string[]): boolean {
  try {
    return filesAt(paths).some((file) => file === "-" || headOf(file, 512).includes("rolegraph-snapshot"));
  } catch (error) {
    if (error instanceof UserError) return false;
    throw error;
  }
}
