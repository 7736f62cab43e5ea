/** The files of one side of an answer: the working tree, or a revision. All paths here are absolute and real. */
import { readFileSync, statSync } from "node:fs";
import path from "node:path";
import { decodeText, type FoundGap, formatMebibytes, LIMITS } from "@rolegraph/manifests";
import { UserError } from "@rolegraph/rbac";
import { storedPathOf } from "./disk.ts";

/** A gap that is all of one file or folder. */
export interface PathGap extends Omit<FoundGap, "root" | "source"> {
  readonly path: string;
}

export interface Tree {
  /** The repository's folder, if there is one. */
  readonly root?: string;
  /** Whether this is a side of `--since`, which must not rest on anything that the other side cannot have. */
  readonly isCompared: boolean;
  /** What git tracks and the disk does not show. */
  readonly withheld: readonly PathGap[];
  /** Whether git ignores the path and tracks nothing in it. */
  isIgnored(file: string): boolean;
  tracksFilesIn(folder: string): boolean;
  /** In a revision, copies in what git ignores at this path of the working tree. */
  borrow?(file: string): void;
  /** In a revision, the same path in the working tree. */
  workingPathOf?(file: string): string;
}

/** A folder without git, such as one that was fetched, that no path may leave. */
export function closedTree(root: string, isCompared = true): Tree {
  return { root, isCompared, withheld: [], isIgnored: () => false, tracksFilesIn: () => true };
}

export function isWithin(folder: string, file: string): boolean {
  return file === folder || file.startsWith(folder.endsWith(path.sep) ? folder : folder + path.sep);
}

/** With slashes on every system, as git, globs and digests need it. */
export function relativePath(folder: string, file: string): string {
  return path.relative(folder, file).replaceAll(path.sep, "/");
}

/** The gaps at, above or below a path. */
export function withheldAround({ withheld }: Tree, file: string): PathGap[] {
  return withheld.filter((each) => isWithin(each.path, file) || isWithin(file, each.path));
}

export function bytesIn(file: string): Buffer {
  const stored = storedPathOf(file);
  if (statSync(stored).size <= LIMITS.fileBytes) return readFileSync(stored);
  throw new UserError(
    `${file} exceeds the limit of ${formatMebibytes(LIMITS.fileBytes)}.`,
    "Leave it out with --exclude.",
  );
}

/** With the same line ends on every checkout. */
export function textOfBytes(bytes: Uint8Array): string {
  return decodeText(bytes).replaceAll("\r\n", "\n");
}

export function textIn(file: string): string {
  return textOfBytes(bytesIn(file));
}
