/** The gaps where the disk does not show what git holds. Both sides of a change make them alike, from git's own digests. */
import { existsSync, lstatSync } from "node:fs";
import path from "node:path";
import { groupBy } from "@rolegraph/rbac";
import { statsOf } from "../disk.ts";
import { isInertName } from "../file-kinds.ts";
import { type PathGap, textIn } from "../tree.ts";
import type { Git, IndexEntry } from "./git.ts";

const LFS_POINTER = /^version https:\/\/(?:git-lfs|hawser)\.github\.com\/spec\/v1\r?\n(?:.*\n)*?oid sha256:(\w+)/;
const LFS_POINTER_BYTES = 1024;

export function submoduleGap(folder: string, commit: string, reason = "the submodule is not checked out"): PathGap {
  const hint = "Run: git submodule update --init --recursive";
  return { type: "not-checked-out", path: folder, reason, hint, content: commit };
}

export function isOutsideSparseCheckout(repository: string, { name, skipsWorktree }: IndexEntry): boolean {
  return skipsWorktree && !lstatSync(path.join(repository, name), { throwIfNoEntry: false });
}

/** One for each outermost path that the working tree in `repository` lacks, placed in `into`. */
export function sparseGaps(entries: readonly IndexEntry[], repository: string, into: string): PathGap[] {
  const outermost = (name: string): string =>
    existsSync(path.join(repository, path.dirname(name))) ? name : outermost(path.dirname(name));
  const groups = groupBy(
    entries.filter(({ name }) => !isInertName(name)),
    ({ name }) => outermost(name),
  );
  return [...groups].map(([name, files]) => ({
    type: "not-checked-out",
    path: path.join(into, name),
    reason: "it lies outside the sparse checkout",
    hint: "Add it with git sparse-checkout add, or ignore its path in rolegraph.yaml.",
    content: files.map((each) => `${each.id} ${each.name}`).join("\n"),
  }));
}

/** Attributes can make a checked-out file differ from the stored one, which is what Flux and Argo CD apply. */
export function rewrittenGaps(git: Git, entries: readonly IndexEntry[], folder: string): PathGap[] {
  const textOf = (name: string): string =>
    statsOf(path.join(folder, name), false)?.isFile() ? textIn(path.join(folder, name)) : "";
  const mayRewrite = ({ name }: IndexEntry): boolean =>
    path.basename(name) === ".gitattributes" && /\b(?:ident|working-tree-encoding)\b/.test(textOf(name));
  if (!entries.some(mayRewrite)) return [];
  const input = entries.map(({ name }) => `${name}\0`).join("");
  const valuesOf = (attribute: string): boolean[] =>
    git(["check-attr", "--cached", "--stdin", "-z", attribute], input)
      .split("\0")
      .flatMap((field, index) => (index % 3 === 2 ? !["unspecified", "unset"].includes(field) : []));
  const [hasIdent, hasEncoding] = [valuesOf("ident"), valuesOf("working-tree-encoding")];
  return entries
    .filter(
      ({ name }, index) =>
        !isInertName(name) &&
        (hasEncoding[index] ? textOf(name) !== "" : hasIdent[index] && textOf(name).includes("$Id")),
    )
    .filter(({ name, id }) => git(["cat-file", "blob", id]).replaceAll("\r\n", "\n") !== textOf(name))
    .map(({ name, id }) => ({
      type: "unreadable",
      path: path.join(folder, name),
      reason: "git rewrites it on checkout, so the stored text was not read",
      hint: "Take ident and working-tree-encoding off it in .gitattributes.",
      content: id,
    }));
}

/** The SHA-256 of the file that a Git LFS pointer stands for. */
export function lfsDigestIn(text: string): string | undefined {
  return text.length < LFS_POINTER_BYTES ? LFS_POINTER.exec(text)?.[1] : undefined;
}

export function lfsDigestAt(file: string): string | undefined {
  const stats = statsOf(file, false);
  return stats?.isFile() && stats.size < LFS_POINTER_BYTES ? lfsDigestIn(textIn(file)) : undefined;
}

export function lfsGap(file: string, digest: string): PathGap {
  const reason = "it is a Git LFS pointer, and not the file itself";
  return { type: "not-checked-out", path: file, reason, hint: "Run: git lfs pull", content: digest };
}
