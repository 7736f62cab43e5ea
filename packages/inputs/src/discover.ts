/** Finds the files and the folders to expand under a path. */
import { readdirSync, realpathSync, statSync } from "node:fs";
import path from "node:path";
import type { Expander } from "./expanders/expander.ts";

const MANIFEST = /\.(?:ya?ml|jsonl?|ndjson)$|^Kustomization$/i;
const SKIPPED_FOLDERS = new Set([".git", "node_modules"]);

export interface Discovered {
  readonly path: string;
  /** Absent for a plain file. */
  readonly expander?: Expander;
}

/** In kubectl's order, which decides who wins when an object is defined twice. */
export function discover(root: string, expanders: readonly Expander[]): Discovered[] {
  const seen = new Set<string>();
  const walk = (folder: string, owner: Expander | undefined): Discovered[] => {
    const real = realpathSync(folder);
    if (seen.has(real) || owner?.mayHoldInput(folder) === false) return [];
    seen.add(real);
    const expander = expanders.find((each) => each.claims(folder));
    const below = readdirSync(folder)
      .sort()
      .flatMap((name): Discovered[] => {
        const entry = path.join(folder, name);
        if (statSync(entry, { throwIfNoEntry: false })?.isDirectory())
          return SKIPPED_FOLDERS.has(name) ? [] : walk(entry, expander ?? owner);
        return MANIFEST.test(name) && !(expander ?? owner) ? [{ path: entry }] : [];
      });
    return expander ? [{ path: folder, expander }, ...below] : below;
  };
  return statSync(root).isDirectory() ? walk(root, undefined) : [{ path: root }];
}
