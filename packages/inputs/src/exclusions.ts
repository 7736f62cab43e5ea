/** The paths that `--exclude` and rolegraph.yaml leave out. */
import path from "node:path";
import type { IgnoreRule } from "@rolegraph/manifests";
import picomatch from "picomatch";
import { relativePath } from "./tree.ts";

export interface Exclusion {
  readonly reason: string;
  readonly isClosed?: boolean;
  /** Whether it looks at the last part of a path alone. */
  readonly isByName?: boolean;
  /** Takes an absolute path of the working tree. */
  matches(file: string): boolean;
}

/** The folder's own name is no pattern, whatever characters it has. */
export function matcherIn(folder: string, pattern: string, isAnywhere = false): (file: string) => boolean {
  const glob = relativePath(folder, path.resolve(folder, pattern)) || "**";
  const matches = picomatch(glob, { dot: true, nonegate: true });
  return (file) => {
    const relative = relativePath(folder, file);
    // To picomatch, ** never stands for "..".
    return matches(isAnywhere && glob.startsWith("**") ? relative.replace(/^(?:\.\.\/)+/, "") : relative);
  };
}

export function exclusionsOf(globs: readonly string[], rules: readonly IgnoreRule[]): Exclusion[] {
  const fromFlags = globs.filter(Boolean).map((glob): Exclusion => {
    const reason = `--exclude ${glob} leaves it out`;
    const name = glob.replace(/\/+$/, "");
    if (name === "" || name.includes("/")) return { reason, matches: matcherIn(process.cwd(), glob, true) };
    const matches = picomatch(name, { dot: true, nonegate: true });
    return { reason, isByName: true, matches: (file) => matches(path.basename(file)) };
  });
  const fromRules = rules
    .filter(({ target }) => target === "path")
    .map(({ pattern, reason, source }) => ({
      reason: `rolegraph.yaml ignores it: ${reason}`,
      isClosed: true,
      matches: matcherIn(path.resolve(path.dirname(source.file)), pattern),
    }));
  return [...fromFlags, ...fromRules];
}
