/** A git revision's files, in a temporary folder that disk.ts reads. The working tree, the index and the repository stay as they are. */
import { createHash } from "node:crypto";
import {
  copyFileSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
} from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { LIMITS } from "@rolegraph/manifests";
import { groupBy } from "@rolegraph/rbac";
import { realPathIfAny, shareFiles, statsOf, unshareFilesIn } from "../disk.ts";
import { EXPANDERS } from "../expanders/table.ts";
import { isInertName, isManifestName } from "../file-kinds.ts";
import { ToolFailure } from "../tool.ts";
import { bytesIn, isWithin, type PathGap, relativePath, type Tree } from "../tree.ts";
import { type Git, gitIn, indexEntries, type IndexEntry, recordsIn, SUBMODULE, SYMLINK } from "./git.ts";
import { lfsDigestAt, rewrittenGaps, sparseGaps, submoduleGap } from "./withheld.ts";
import type { WorkingTree } from "./working-tree.ts";

const REVISION_HINT = "Check the name. A shallow clone may lack it: fetch it first, as with git fetch origin main.";
const SCRATCH_INDEX = ["core.splitIndex", "core.sparseCheckout", "index.sparse"].flatMap((key) => [
  "-c",
  `${key}=false`,
]);

/** The real path, of which the end may not exist. The last part is not followed: git has a link there as a link. */
function realPath(given: string): string {
  const [folder, name] = [path.dirname(path.resolve(given)), path.basename(path.resolve(given))];
  return path.join(existsSync(folder) ? realpathSync(folder) : realPath(folder), name);
}

function nearestFolder(given: string): string {
  return statSync(given, { throwIfNoEntry: false })?.isDirectory() ? given : nearestFolder(path.dirname(given));
}

export function repositoryOf(given: string): string {
  const hint = "--since compares files that git tracks. Compare others with --to.";
  const git = gitIn(nearestFolder(realPath(given)), `find the repository of ${given}`, hint);
  return realpathSync(git(["rev-parse", "--show-toplevel"]).trimEnd());
}

/** As git names it. Undefined for a path outside the repository. */
function relativeTo(root: string, given: string): string | undefined {
  const real = realPath(given);
  const relative = relativePath(root, existsSync(real) && realpathSync(real) === root ? root : real);
  return relative.split("/")[0] === ".." || path.isAbsolute(relative) ? undefined : relative || ".";
}

/** Links, builds and programs may lead anywhere in the tree. */
function mayReferToOthers({ name, mode }: IndexEntry): boolean {
  const isBuilt = EXPANDERS.some((each) => each.claims(path.basename(name)));
  return mode === SYMLINK || isBuilt || !(isManifestName(name) || isInertName(name));
}

/** The real path that a link names, which need not exist. */
function targetOf(link: string): string[] {
  if (!statsOf(link, false)?.isSymbolicLink()) return [];
  // Not joined, which would take `..` for the end of the name before it, although that may be a link.
  const target = path.dirname(link) + path.sep + readlinkSync(link);
  const folder = realPathIfAny(path.dirname(target));
  return [realPathIfAny(target) ?? (folder && path.join(folder, path.basename(target))) ?? []].flat();
}

/** Puts the working tree's file in the place of a Git LFS pointer to the same bytes. */
function resolveLfsPointer(pointer: string, present: string): void {
  const digest = lfsDigestAt(pointer);
  const stats = digest === undefined ? undefined : lstatSync(present, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > LIMITS.fileBytes) return;
  if (createHash("sha256").update(bytesIn(present)).digest("hex") === digest) copyFileSync(present, pointer);
}

export class Revision implements Tree {
  readonly isCompared = true;
  readonly withheld: PathGap[] = [];
  readonly root: string;
  private readonly scratch: string;
  private readonly borrowed = new Set<string>();

  /** `paths` are those that will be read. Without any, the whole is. */
  constructor(
    readonly ref: string,
    private readonly repository: string,
    private readonly working: WorkingTree,
    paths: readonly string[] = [],
  ) {
    const git = gitIn(repository, `find the revision ${ref}`, REVISION_HINT);
    const commit = git(["rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`]).trim();
    this.scratch = realpathSync.native(mkdtempSync(path.join(tmpdir(), "rolegraph-revision-")));
    this.root = path.join(this.scratch, "tree");
    const wanted = paths.flatMap((each) => relativeTo(repository, each) ?? []);
    try {
      this.exportTree(this.repository, commit, wanted, this.root);
    } catch (error) {
      this.remove();
      throw error;
    }
  }

  remove(): void {
    unshareFilesIn(this.root);
    rmSync(this.scratch, { recursive: true, force: true });
  }

  /** Where a path of the working tree is at the revision. Undefined if it lies outside the repository. */
  pathOf(given: string): string | undefined {
    const relative = relativeTo(this.repository, given);
    return relative && path.join(this.root, relative);
  }

  workingPathOf(file: string): string {
    return path.join(this.repository, path.relative(this.root, file));
  }

  isIgnored(file: string): boolean {
    return [...this.borrowed].some((each) => isWithin(each, file));
  }

  tracksFilesIn(): boolean {
    return true;
  }

  borrow(file: string): void {
    const present = this.workingPathOf(file);
    if (!isWithin(this.root, file) || statsOf(file, false)) return;
    if (!existsSync(present) || !this.working.isIgnored(present)) return;
    // A link of the revision must not lead the copy out of the temporary folder.
    if (!isWithin(this.root, realPath(file))) return;
    cpSync(present, file, { recursive: true, dereference: true });
    this.borrowed.add(file);
  }

  /** Writes the commit's files under `paths`, or all of them where those may not be enough. What the checkout lacks is a gap here too. */
  private exportTree(repository: string, commit: string, paths: readonly string[], into: string): void {
    const own = gitIn(
      repository,
      `read ${commit.slice(0, 12)} in ${repository}`,
      "Fetch that revision, and those of the submodules.",
      {
        GIT_INDEX_FILE: path.join(mkdtempSync(path.join(this.scratch, "index-")), "index"),
      },
    );
    const git: Git = (args, input) => own([...SCRATCH_INDEX, ...args], input);
    git(["read-tree", commit]);
    const all = indexEntries(git);
    const isUnder = (each: string, { name }: IndexEntry): boolean =>
      each === "." || name === each || name.startsWith(`${each}/`);
    const named = all.filter((entry) => paths.some((each) => isUnder(each, entry)));
    // A path without entries may lie behind a link or in a submodule.
    const isEnough =
      paths.length > 0 &&
      !named.some(mayReferToOthers) &&
      paths.every((each) => named.some((entry) => isUnder(each, entry)));
    const isSparse = ({ name }: IndexEntry): boolean =>
      this.working.sparse.size > 0 && this.working.sparse.has(path.join(repository, name));
    const entries = (isEnough ? named : all).filter((each) => !isSparse(each));
    mkdirSync(into, { recursive: true });
    const write = (some: readonly IndexEntry[]): void =>
      void git(["checkout-index", "--stdin", "-z", `--prefix=${into}/`], some.map(({ name }) => `${name}\0`).join(""));
    const same = this.sameInWorkingTree(repository, commit, entries);
    const written = entries.filter((each) => !same.has(each));
    write(written);
    const links = written.filter(({ mode }) => mode === SYMLINK);
    const byFolder = groupBy([...same], ({ name }) => name.slice(0, Math.max(0, name.lastIndexOf("/"))));
    // The system follows links, and knows nothing of shared files.
    if (links.length > 0) for (const folder of byFolder.keys()) mkdirSync(path.join(into, folder), { recursive: true });
    const targets = links.flatMap(({ name }) => targetOf(path.join(into, name)));
    const linked = new Set(
      targets.length === 0
        ? []
        : [...same].filter(({ name }) => targets.some((each) => isWithin(each, path.join(into, name)))),
    );
    if (linked.size > 0) write([...linked]);
    for (const [folder, own] of byFolder)
      shareFiles(
        path.join(into, folder),
        path.join(repository, folder),
        own.flatMap((each) => (linked.has(each) ? [] : each.name.slice(each.name.lastIndexOf("/") + 1))),
      );
    for (const gap of sparseGaps(all.filter(isSparse), repository, into)) {
      if (isWithin(this.root, realPath(gap.path))) mkdirSync(path.dirname(gap.path), { recursive: true });
      this.withheld.push(gap);
    }
    this.withheld.push(...rewrittenGaps(git, all, into));
    for (const { mode, id, name } of [...written, ...linked]) {
      const [present, file] = [path.join(repository, name), path.join(into, name)];
      if (mode === SUBMODULE) this.exportSubmodule(present, id, file);
      else resolveLfsPointer(file, present);
    }
  }

  /** The plain files that a checkout of the commit would write just as the working tree has them. */
  private sameInWorkingTree(repository: string, commit: string, entries: readonly IndexEntry[]): Set<IndexEntry> {
    const git = gitIn(
      repository,
      `compare ${repository} with ${commit.slice(0, 12)}`,
      "See that git status works there.",
    );
    const changed = new Set(recordsIn(git(["diff-index", "--name-only", "--no-renames", "-z", commit, "--"])));
    if ([...changed].some((name) => path.basename(name) === ".gitattributes")) return new Set();
    const { unwatched } = this.working;
    const isSame = ({ name, mode }: IndexEntry): boolean =>
      mode.startsWith("100") &&
      !changed.has(name) &&
      (unwatched.size === 0 || !unwatched.has(path.join(repository, name)));
    return new Set(entries.filter(isSame));
  }

  private exportSubmodule(present: string, commit: string, into: string): void {
    try {
      if (existsSync(path.join(present, ".git"))) this.exportTree(present, commit, [], into);
      else this.withheld.push(submoduleGap(into, commit));
    } catch (error) {
      if (!(error instanceof ToolFailure)) throw error;
      this.withheld.push({
        ...submoduleGap(into, commit, "the submodule's clone lacks this commit"),
        hint: "Fetch the submodule's history, as with git fetch --unshallow in its folder.",
      });
    }
  }
}

/** The text of each file at a revision of the repository that holds `within`. Undefined where the file was not there. */
export function textsAtRevision(ref: string, within: string, files: readonly string[]): (string | undefined)[] {
  const root = repositoryOf(within);
  return files.map((file) => {
    const name = relativeTo(root, file);
    if (name === undefined) return undefined;
    const git = gitIn(root, `read ${file} at ${ref}`, REVISION_HINT);
    const output = git(["cat-file", "--batch", "--follow-symlinks"], `${ref}:${name}\n`);
    return /^\S+ blob \d+\n/.test(output) ? output.slice(output.indexOf("\n") + 1, -1) : undefined;
  });
}

export function isInRepositoryOf(within: string, file: string): boolean {
  return relativeTo(repositoryOf(within), file) !== undefined;
}
