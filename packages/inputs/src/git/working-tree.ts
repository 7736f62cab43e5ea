/** What git knows about the working tree, with that of its submodules. */
import { existsSync } from "node:fs";
import path from "node:path";
import { UserError } from "@rolegraph/rbac";
import { isWithin, type PathGap, type Tree } from "../tree.ts";
import { type Git, gitIn, indexEntries, recordsIn, SUBMODULE } from "./git.ts";
import { isOutsideSparseCheckout, rewrittenGaps, sparseGaps, submoduleGap } from "./withheld.ts";

export function repositoryAbove(folder: string): string | undefined {
  if (existsSync(path.join(folder, ".git"))) return folder;
  return folder === path.dirname(folder) ? undefined : repositoryAbove(path.dirname(folder));
}

export class WorkingTree implements Tree {
  readonly withheld: PathGap[] = [];
  /** The tracked files that a sparse checkout leaves out. */
  readonly sparse = new Set<string>();
  /** The tracked files of which git does not tell whether they changed. */
  readonly unwatched = new Set<string>();
  private readonly ignored = new Set<string>();
  private readonly tracked: string[] = [];

  constructor(
    readonly root: string | undefined,
    readonly isCompared: boolean,
  ) {
    if (root !== undefined) this.tryToAdd(root);
  }

  isIgnored(file: string): boolean {
    if (this.ignored.size === 0 || file === path.dirname(file)) return false;
    return this.ignored.has(file) || this.isIgnored(path.dirname(file));
  }

  tracksFilesIn(folder: string): boolean {
    return this.tracked.some((file) => isWithin(folder, file));
  }

  /** Plain folders need no git. Without it, only what may be missing from the disk is a gap. */
  private tryToAdd(repository: string): void {
    try {
      this.add(repository);
    } catch (error) {
      if (!(error instanceof UserError) || this.isCompared) throw error;
      for (const sign of [".gitmodules", ".git/info/sparse-checkout"])
        if (existsSync(path.join(repository, sign)))
          this.withheld.push({
            type: "not-checked-out",
            path: path.join(repository, sign.replace(/\/.*/, "")),
            reason: "git could not tell whether all that it tracks is checked out",
            hint: "Install git, and see that git status works here.",
            content: sign,
          });
    }
  }

  private add(repository: string): void {
    const gitAt = (folder: string): Git =>
      gitIn(folder, `list the files of ${folder}`, "See that git status works there.");
    const git = gitAt(repository);
    const entries = indexEntries(git);
    for (const name of recordsIn(git(["ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"])))
      this.ignored.add(path.resolve(repository, name));
    const absent = entries.filter((each) => isOutsideSparseCheckout(repository, each));
    for (const { name } of absent) this.sparse.add(path.join(repository, name));
    this.withheld.push(...sparseGaps(absent, repository, repository), ...rewrittenGaps(git, entries, repository));
    for (const { name, mode, id, skipsWorktree, isAssumedUnchanged } of entries) {
      const file = path.join(repository, name);
      if (skipsWorktree || isAssumedUnchanged) this.unwatched.add(file);
      this.tracked.push(file);
      if (mode !== SUBMODULE || this.sparse.has(file)) continue;
      if (existsSync(path.join(file, ".git"))) {
        this.add(file);
        if (gitAt(file)(["rev-parse", "HEAD"]).trim() !== id)
          this.withheld.push(
            submoduleGap(file, id, "the submodule is checked out at another commit than the one that git records"),
          );
      } else this.withheld.push(submoduleGap(file, id));
    }
  }
}
