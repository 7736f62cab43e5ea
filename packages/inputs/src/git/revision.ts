/** A git revision's files, in a temporary folder. The working tree, the index and the repository stay as they are. */
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { dig } from "@rolegraph/manifests";
import { isChart } from "../expanders/helm.ts";
import { settingsIn } from "../settings-file.ts";
import { run } from "../tool.ts";

const [SYMLINK, SUBMODULE] = ["120000", "160000"];

/** A hook's variables name the repository and its index, relative to a folder that is not ours. */
const OVERRIDES = {
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_LITERAL_PATHSPECS: "1",
};

/** The real path, of which the end may not exist. The last part is not followed: git has a link there as a link. */
function realPath(given: string): string {
  const [folder, name] = [path.dirname(path.resolve(given)), path.basename(path.resolve(given))];
  return path.join(existsSync(folder) ? realpathSync(folder) : realPath(folder), name);
}

function nearestFolder(given: string): string {
  return statSync(given, { throwIfNoEntry: false })?.isDirectory() ? given : nearestFolder(path.dirname(given));
}

/** Writes the commit's files under `paths`, or without any all of them. */
function exportTree(repository: string, commit: string, paths: readonly string[], into: string, scratch: string): void {
  const env = {
    ...process.env,
    ...OVERRIDES,
    GIT_INDEX_FILE: path.join(mkdtempSync(path.join(scratch, "index-")), "index"),
  };
  const git = (args: readonly string[], input?: string): string =>
    run("git", ["-c", "core.splitIndex=false", "-c", "core.hooksPath=", ...args], {
      purpose: `read ${commit.slice(0, 12)} in ${repository}`,
      hint: "Fetch that revision, and those of the submodules.",
      cwd: repository,
      env,
      input,
    });
  git(["read-tree", commit]);
  const entries = git(["ls-files", "--stage", "-z", "--", ...paths])
    .split("\0")
    .filter(Boolean)
    .map((entry) => {
      const [mode, id = ""] = entry.split(" ");
      return { mode, id, name: entry.slice(entry.indexOf("\t") + 1) };
    });
  // A link may lead anywhere in the tree, and a path without entries may lie behind a link or in a submodule.
  const isSelfContained =
    entries.every(({ mode }) => mode !== SYMLINK) &&
    paths.every((each) => entries.some(({ name }) => each === "." || name === each || name.startsWith(`${each}/`)));
  if (paths.length > 0 && !isSelfContained) return exportTree(repository, commit, [], into, scratch);
  mkdirSync(into, { recursive: true });
  git(["checkout-index", "--stdin", "-z", `--prefix=${into}/`], entries.map(({ name }) => `${name}\0`).join(""));
  for (const { mode, id, name } of entries) {
    // One that is not checked out is missing from both sides.
    if (mode === SUBMODULE && existsSync(path.join(repository, name, ".git")))
      exportTree(path.join(repository, name), id, [], path.join(into, name), scratch);
  }
}

const REVISION_HINT = "Check the name. A shallow clone may lack it: fetch it first, as with git fetch origin main.";

function repositoryOf(given: string): string {
  const output = run("git", ["rev-parse", "--show-toplevel"], {
    cwd: nearestFolder(realPath(given)),
    env: { ...process.env, ...OVERRIDES },
    purpose: `find the repository of ${given}`,
    hint: "--since compares files that git tracks. Compare others with --to.",
  });
  return realpathSync(output.trimEnd());
}

/** Undefined for a path outside the repository. */
function relativeTo(root: string, given: string): string | undefined {
  const real = realPath(given);
  const relative = path.relative(root, existsSync(real) && realpathSync(real) === root ? root : real);
  return relative.split(path.sep)[0] === ".." || path.isAbsolute(relative) ? undefined : relative || ".";
}

export class Revision {
  private readonly scratch: string;
  private readonly tree: string;
  private readonly root: string;

  /** The repository is that of the first path. With `whole`, files outside `paths` are there too, for tools that follow references. */
  constructor(
    readonly ref: string,
    paths: readonly string[],
    whole: boolean,
  ) {
    this.root = repositoryOf(paths[0] ?? ".");
    const commit = run("git", ["rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`], {
      cwd: this.root,
      env: { ...process.env, ...OVERRIDES },
      purpose: `find the revision ${ref}`,
      hint: REVISION_HINT,
    }).trim();
    this.scratch = realpathSync(mkdtempSync(path.join(tmpdir(), "rolegraph-revision-")));
    this.tree = path.join(this.scratch, "tree");
    const wanted = whole ? [] : paths.flatMap((each) => relativeTo(this.root, each)?.replaceAll(path.sep, "/") ?? []);
    try {
      exportTree(this.root, commit, wanted, this.tree, this.scratch);
    } catch (error) {
      this.remove();
      throw error;
    }
  }

  remove(): void {
    rmSync(this.scratch, { recursive: true, force: true });
  }

  /** Where a path of the working tree is at the revision. Undefined if it lies outside the repository. */
  pathOf(given: string): string | undefined {
    const relative = relativeTo(this.root, given);
    return relative && path.join(this.tree, relative);
  }

  /** Git seldom holds a chart's fetched dependencies. The working tree's serve, if they are the same ones. */
  lendDependencies(chart: string): void {
    const present = path.join(this.root, path.relative(this.tree, chart));
    const wanted = (folder: string): string =>
      existsSync(path.join(folder, "Chart.lock"))
        ? readFileSync(path.join(folder, "Chart.lock"), "utf8").replace(/^generated:.*/m, "")
        : "";
    const declared = (folder: string): string =>
      JSON.stringify(dig(settingsIn(path.join(folder, "Chart.yaml")), "dependencies") ?? []);
    if (
      !isChart(chart) ||
      !isChart(present) ||
      !existsSync(path.join(present, "charts")) ||
      declared(chart) !== declared(present) ||
      !["", wanted(present)].includes(wanted(chart))
    )
      return;
    // A dependency from the same repository may have changed under the same version.
    if (declared(chart) === "[]" || declared(chart).includes('"file://')) return;
    cpSync(path.join(present, "charts"), path.join(chart, "charts"), {
      recursive: true,
      force: false,
      filter: (file) => /(?:charts|\.tgz)$/.test(file),
    });
  }
}

/** The text of each file at a revision of the repository that holds `within`. Undefined where the file was not there. */
export function textsAtRevision(ref: string, within: string, files: readonly string[]): (string | undefined)[] {
  const root = repositoryOf(within);
  return files.map((file) => {
    const name = relativeTo(root, file)?.replaceAll(path.sep, "/");
    if (name === undefined) return undefined;
    const invocation = {
      purpose: `read ${file} at ${ref}`,
      hint: REVISION_HINT,
      cwd: root,
      env: { ...process.env, ...OVERRIDES },
    };
    const output = run("git", ["cat-file", "--batch", "--follow-symlinks"], {
      ...invocation,
      input: `${ref}:${name}\n`,
    });
    return /^\S+ blob \d+\n/.test(output) ? output.slice(output.indexOf("\n") + 1, -1) : undefined;
  });
}

export function isInRepositoryOf(within: string, file: string): boolean {
  return relativeTo(repositoryOf(within), file) !== undefined;
}
