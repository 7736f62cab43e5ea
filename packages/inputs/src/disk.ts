/**
 * Reads files, also those of a git revision. A revision's folder lacks the files that are the same in the working tree,
 * since writing them out would take longer than all the rest of a comparison. These functions find them there.
 */
import { type Dirent, lstatSync, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import path from "node:path";
import { getOrCreate } from "@rolegraph/rbac";

export type FolderEntry = Pick<Dirent, "name" | "isFile" | "isDirectory" | "isSymbolicLink">;

/** By a revision's real folder: the same folder of the working tree, and the files to take from it. */
const shared = new Map<string, { readonly from: string; readonly names: Set<string> }>();

export function shareFile(file: string, present: string): void {
  const folder = getOrCreate(shared, path.dirname(file), () => ({
    from: path.dirname(present),
    names: new Set<string>(),
  }));
  folder.names.add(path.basename(file));
}

export function unshareFilesIn(root: string): void {
  for (const folder of shared.keys()) if (`${folder}${path.sep}`.startsWith(root + path.sep)) shared.delete(folder);
}

/** Where the file's bytes are. */
export function storedPathOf(file: string): string {
  const at = shared.size > 0 ? file.lastIndexOf(path.sep) : -1;
  const folder = at < 0 ? undefined : shared.get(file.slice(0, at));
  return folder?.names.has(file.slice(at + 1)) ? folder.from + file.slice(at) : file;
}

/** Undefined for a path that cannot be reached. */
export function statsOf(file: string, followsLink = true): Stats | undefined {
  try {
    return (followsLink ? statSync : lstatSync)(storedPathOf(file), { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function exists(file: string): boolean {
  return statsOf(file) !== undefined;
}

export function realPathIfAny(file: string): string | undefined {
  try {
    return storedPathOf(file) === file ? realpathSync.native(file) : file;
  } catch {
    return undefined;
  }
}

const PLAIN_FILE = { isFile: () => true, isDirectory: () => false, isSymbolicLink: () => false };

export function entriesIn(folder: string): FolderEntry[] {
  const others = Array.from(shared.get(folder)?.names ?? [], (name) => ({ name, ...PLAIN_FILE }));
  return [...readdirSync(folder, { withFileTypes: true }), ...others];
}
