/** Tells when the files that were read may have changed. */
import { type FSWatcher, watch } from "node:fs";
import path from "node:path";
import { getOrCreate } from "@rolegraph/rbac";
import { realPathIfAny } from "./disk.ts";
import { codeOf } from "./file-errors.ts";
import type { ReadPaths } from "./repository.ts";

/** Watches folders, since an editor saves a file by putting another in its place. It keeps no process running. */
export class PathWatcher {
  private watchers = new Map<string, FSWatcher>();

  constructor(private readonly onChange: () => void) {}

  /** In the place of the earlier paths. `isComplete` is false if the system refuses to watch so many. */
  follow(all: readonly ReadPaths[]): { hasNewFolders: boolean; isComplete: boolean } {
    const names = new Map<string, Set<string> | undefined>();
    const files = all.flatMap((each) => [...each.files]);
    for (const file of files.flatMap((each) => [path.resolve(each), realPathIfAny(each) ?? []].flat()))
      getOrCreate(names, path.dirname(file), () => new Set<string>())?.add(path.basename(file));
    for (const { folders } of all) for (const folder of folders) names.set(folder, undefined);
    const earlier = this.watchers;
    this.watchers = new Map();
    let isComplete = true;
    // Anew for each, since a folder may have been replaced by another of its name.
    for (const [folder, own] of names)
      try {
        const watcher = watch(folder, { persistent: false }, (_event, name) => {
          if (name !== ".git" && (name === null || (own?.has(name) ?? true))) this.onChange();
        });
        this.watchers.set(folder, watcher.on("error", this.onChange));
      } catch (error) {
        isComplete &&= codeOf(error) === "ENOENT";
      }
    for (const watcher of earlier.values()) watcher.close();
    return { hasNewFolders: [...this.watchers.keys()].some((folder) => !earlier.has(folder)), isComplete };
  }
}
