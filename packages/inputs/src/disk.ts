/**
 * Reads files, also those of a git revision. A revision's folder lacks the files that are the same in the working tree,
 * since writing them out would take longer than all the rest of a comparison. These functions find them there.
 */
import { type Dirent, existsSync, lstatSync, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import path from "node:path";
import { getOrCreate } from "@rolegraph/rbac";

export type FolderEntry = Pick<Dirent, "name" | "isFile" | "isDirectory" | "isSymbolicLink">;

interface SharedFolder {
  /** The same folder of the working tree. */
  readonly from: string;
  /** The files and folders to take from there. */
  readonly entries: Map<string, Omit<FolderEntry, "name">>;
}

const no = (): boolean => false;
const [FILE, FOLDER] = [
  { isFile: () => true, isDirectory: no, isSymbolicLink: no },
  { isFile: no, isDirectory: () => true, isSymbolicLink: no },
];

/** By a revision's real folder. */
const shared = new Map<string, SharedFolder>();

function sharedFolder(folder: string, from: string): SharedFolder {
  return getOrCreate(shared, folder, () => {
    if (!existsSync(folder))
      sharedFolder(path.dirname(folder), path.dirname(from)).entries.set(path.basename(folder), FOLDER);
    return { from, entries: new Map() };
  });
}

/** `folder` need not exist. */
export function shareFiles(folder: string, from: string, names: readonly string[]): void {
  const { entries } = sharedFolder(folder, from);
  for (const name of names) entries.set(name, FILE);
}

export function unshareFilesIn(root: string): void {
  for (const folder of shared.keys()) if (`${folder}${path.sep}`.startsWith(root + path.sep)) shared.delete(folder);
}

/** Where a file's bytes are. A folder there may hold other files, so list it with `entriesIn`. */
export function storedPathOf(file: string): string {
  const at = shared.size > 0 ? file.lastIndexOf(path.sep) : -1;
  const folder = at < 0 ? undefined : shared.get(file.slice(0, at));
  return folder?.entries.has(file.slice(at + 1)) ? folder.from + file.slice(at) : file;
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

export function entriesIn(folder: string): FolderEntry[] {
  const { entries } = shared.get(folder) ?? {};
  if (!entries) return readdirSync(folder, { withFileTypes: true });
  const written = existsSync(folder)
    ? readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !entries.has(name))
    : [];
  return [...written, ...Array.from(entries, ([name, type]) => ({ name, ...type }))];
}
