/** Turns a plan's operations into edits of the user's files. */
import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import {
  type ChangedFile,
  type Manifests,
  type Operation,
  refOfPart,
  rewrite,
  type Rewritten,
} from "@rolegraph/manifests";
import { groupBy, keyOf, type SourceLocation } from "@rolegraph/rbac";

/** Another encoding would not survive being written back. */
function textOf(file: string): string | undefined {
  const bytes = statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file) : undefined;
  return bytes && isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined;
}

export function rewriteFiles(operations: readonly Operation[], { definitions }: Manifests): Rewritten {
  const defined = groupBy(
    definitions.map(({ part }) => refOfPart(part)),
    keyOf,
  );
  // Every definition of an object counts, so each is edited.
  const placesOf = ({ op, object }: Operation): SourceLocation[] => {
    const all = op === "create" ? [] : (defined.get(keyOf(object))?.flatMap(({ source }) => source ?? []) ?? []);
    const places = all.length > 0 ? all : object.source ? [object.source] : [];
    return [...new Map(places.map((each) => [`${each.file}:${each.line} ${each.via?.name ?? ""}`, each])).values()];
  };
  return rewrite(operations, textOf, placesOf);
}

/** git refuses paths that lead out of the current folder. For those, names start from the files' repository, or else from their common folder. */
export function namedForGit(files: readonly ChangedFile[]): { folder?: string; files: ChangedFile[] } {
  const holdsAll = (folder: string): boolean =>
    files.every(({ name }) => !path.relative(folder, name).startsWith(".."));
  const above = (folder: string): string[] =>
    folder === path.dirname(folder) ? [folder] : [folder, ...above(path.dirname(folder))];
  const common = above(path.dirname(path.resolve(files[0]?.name ?? "."))).filter(holdsAll);
  const folder = holdsAll(".") ? undefined : (common.find((each) => existsSync(path.join(each, ".git"))) ?? common[0]);
  return {
    folder,
    files: files.map((file) => ({
      ...file,
      name: path
        .relative(folder ?? ".", file.name)
        .split(path.sep)
        .join("/"),
    })),
  };
}
