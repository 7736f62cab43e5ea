/** Reads other files within bounds, and follows the paths that they name. */
import { createHash } from "node:crypto";
import { closeSync, openSync, readSync, statSync } from "node:fs";
import path from "node:path";
import { canonicalYaml, decodeText } from "@rolegraph/manifests";
import { compareText } from "@rolegraph/rbac";
import { entriesIn, statsOf, storedPathOf } from "../disk.ts";
import { isWithin, relativePath } from "../tree.ts";
import type { OtherFile } from "./format.ts";

/** The most that is held of one file. */
export const MAX_BYTES = 8 * 1024 * 1024;

export const DOCUMENTATION =
  /\.(?:md|mdx|markdown|rst|adoc|asciidoc|org|html?|ipynb|tex)(?:\.(?:gotmpl|tmpl|tpl|j2|in))?$|^(?:README|LICEN[SC]E|NOTICE|NOTES|CHANGELOG|CHANGES|CONTRIBUTING|CODEOWNERS|OWNERS)(?:\.txt)?$/i;

/** In pieces of at most `size` bytes. A pipe or a device gives none, since it might never end. */
export function* piecesOf(file: string, size = MAX_BYTES): Generator<Buffer> {
  const stats = statSync(storedPathOf(file));
  if (!stats.isFile()) return;
  const descriptor = openSync(storedPathOf(file), "r");
  try {
    for (let left = stats.size; left > 0; left -= size) {
      const piece = Buffer.allocUnsafe(Math.min(left, size));
      yield piece.subarray(0, readSync(descriptor, piece));
    }
  } finally {
    closeSync(descriptor);
  }
}

export function headOf(file: string, size = MAX_BYTES): Buffer {
  const [head = Buffer.alloc(0)] = piecesOf(file, size);
  return head;
}

export function digestOfFile(file: string): string {
  const hash = createHash("sha256");
  for (const piece of piecesOf(file)) hash.update(piece);
  return hash.digest("hex");
}

/** Undefined for a file that is binary, or too large to hold. */
export function textOf(file: string): string | undefined {
  const bytes = headOf(file);
  const text = bytes.length < MAX_BYTES ? decodeText(bytes) : undefined;
  return text?.includes("\0") ? undefined : text;
}

/** The folder on disk that the file's `root` starts from. */
export function inputFolderOf({ path: file, root }: OtherFile): string {
  return path.resolve(file, ...root.split("/").map(() => ".."));
}

/** What tools keep for themselves, and Terraform, whose blocks are followed one by one. */
const NEVER_REFERRED =
  /^(?:\.git|\.terraform.*|node_modules|rolegraph\.yaml)$|\.(?:tf|tofu|tfvars|tfstate)(?:\.json)?$/;

function filesUnder(folder: string): string[] {
  return entriesIn(folder).flatMap((entry) => {
    if (NEVER_REFERRED.test(entry.name) || DOCUMENTATION.test(entry.name)) return [];
    const file = path.join(folder, entry.name);
    return entry.isDirectory() ? filesUnder(file) : statsOf(file)?.isFile() ? file : [];
  });
}

const IMPORTED_EXTENSIONS = ["", ".ts", ".js", ".py"];

/** The files that a word of a program may stand for. A `*` in it is a part that is computed. */
function filesNamed(word: string, folder: string, input: string): string[] {
  const [fixed = "", ...computed] = word.split("*");
  const isPattern = computed.length > 0;
  const target = path.resolve(folder, isPattern ? fixed.replace(/[^/]*$/, "") : fixed);
  if (!isWithin(input, target)) return [];
  if (!isPattern) {
    const stem = target.replace(/\.js$/, "");
    const file = IMPORTED_EXTENSIONS.map((extension) => (extension ? stem + extension : target)).find((each) =>
      statsOf(each)?.isFile(),
    );
    // The folder itself and those above it are named for many reasons.
    if (file || isWithin(target, folder)) return file ? [file] : [];
  }
  if (!statsOf(target)?.isDirectory()) return [];
  const [start, end] = [path.resolve(folder, fixed), computed.at(-1) ?? ""];
  return filesUnder(target).filter((file) => file.startsWith(start) && file.endsWith(end));
}

/** The words of a text that may be paths, with a `*` for each part that is computed. */
export function pathsIn(text: string): string[] {
  const words = text
    .replace(/\w{2,10}:\/\/[^\s"']*/g, "")
    .replace(/\$\{path\.(?:module|root|cwd)\}|\$\{get_terragrunt_dir\(\)\}|\$\(dirname [^)\n]{0,40}\)/g, ".")
    .replace(/\$\{[^{}\n]{0,200}\}|\$\(\w+\)|\$\w+|%s/g, "*")
    .match(/[\w.*/@+-]+/g);
  return [...new Set(words)].flatMap((word) => {
    if (word.length > 300 || !/^(?!\/)(?:.*\/|.*\.[a-z]\w*$)/.test(word) || !/\w|^\.\//.test(word)) return [];
    // A computed start is mostly the program's own folder, and else may be any below it.
    if (!/^\*\/[\w.]/.test(word)) return word;
    return /\.\w+$/.test(word) ? [word.slice(2), word] : word.slice(2);
  });
}

/** The files of the input at these paths, taken from `folder`. */
export function filesAtPaths(paths: readonly string[], folder: string, input: string): string[] {
  return paths.flatMap((each) => filesNamed(each, folder, input));
}

export function contentOfFile(file: string): string {
  const text = textOf(file);
  if (text === undefined) return digestOfFile(file);
  return /\.(?:ya?ml|json)$/.test(file) ? canonicalYaml(text) : text;
}

/** Each file's path from `folder`, and its content. A file for which `read` gives nothing is left out. */
export function contentOfFiles(files: Iterable<string>, folder: string, read = contentOfFile): string {
  return [...new Set(files)]
    .flatMap((file) => {
      const content = read(file);
      return content === "" ? [] : JSON.stringify([relativePath(folder, file), content]);
    })
    .sort(compareText)
    .join("\n");
}

/** The files beside this one and in the folders above it, within the input, whose names match. A folder gives all its files. */
export function filesAround(file: OtherFile, name: RegExp): string[] {
  const input = inputFolderOf(file);
  const found: string[] = [];
  for (let folder = path.resolve(file.path); folder !== input && folder !== path.dirname(folder);) {
    folder = path.dirname(folder);
    for (const entry of entriesIn(folder)) {
      const each = path.join(folder, entry.name);
      if (name.test(entry.name)) found.push(...(entry.isDirectory() ? filesUnder(each) : [each]));
    }
  }
  return found.filter((each) => each !== path.resolve(file.path) && statsOf(each)?.isFile());
}

/** `code`, with the files that it names, those that they name in turn, and `settings`. */
export function withReferredFiles(
  file: OtherFile,
  code: string,
  settings: readonly string[] = [],
  read = contentOfFile,
): string {
  const [own, input] = [path.resolve(file.path), inputFolderOf(file)];
  const folder = path.dirname(own);
  // A path whose start is computed could be any file, and every change would touch the gap.
  const named = (text: string, from: string): string[] =>
    filesAtPaths(
      pathsIn(text).filter((each) => !each.startsWith("*")),
      from,
      input,
    );
  // Scripts are mostly run from the repository's root.
  const referred = new Set([...named(code, folder), ...named(code, input), ...settings]);
  for (const each of referred)
    if (each !== own && path.extname(each) === path.extname(own))
      for (const next of named(read(each), path.dirname(each))) referred.add(next);
  referred.delete(own);
  return `${code}\n${contentOfFiles(referred, folder, read)}`;
}
