/** The files that a repository's address and revision stand for: the checkout itself, another revision of it, or the cache. */
import path from "node:path";
import { getOrCreate, UserError } from "@rolegraph/rbac";
import { realPathIfAny, statsOf } from "../disk.ts";
import type { BuildGap, Checkout, ExpandOptions } from "../expanders/expander.ts";
import { gitIn } from "../git/git.ts";
import { Revision } from "../git/revision.ts";
import { repositoryNameOf } from "../remote/addresses.ts";
import { describeRemote } from "../remote/cache.ts";
import { closedTree, isWithin, relativePath, withheldAround } from "../tree.ts";
import { walk } from "../walk.ts";
import { NotFollowed, OR_REVIEW } from "./not-followed.ts";

export interface GitSource extends Checkout {
  /** The real folder that paths start from. */
  readonly top: string;
  /** Whether its folders are among the user's own. */
  readonly isOwn: boolean;
  /** Another branch of the user's repository, to which changes can be pushed without passing this gate. */
  readonly branch?: string;
}

/** What a deployment notes while it reads. */
interface Reader {
  readonly restsOn: string[];
  root?: string;
  assume(topic: string, content: string, reason: string): void;
  addGap(gap: Pick<BuildGap, "type" | "reason" | "hint" | "content">): void;
}

/** What teams call the branch that pull requests are merged into. */
const USUAL_MAIN_LINES = ["main", "master"];

export class GitSources {
  private readonly others = new Map<string, GitSource>();
  private readonly revisions: Revision[] = [];
  private readonly answers = new Map<string, string>();
  private readonly listings = new Map<string, string[]>();

  /** `since` is the revision that the files are compared with, on both sides of a change. */
  constructor(
    readonly own: GitSource,
    private readonly options: ExpandOptions,
    private readonly since?: string,
  ) {}

  dispose(): void {
    for (const revision of this.revisions) revision.remove();
  }

  /** Whether the address is that of a git remote. A host without a dot is an alias in the user's SSH settings. */
  isOwnAddress(url: string): boolean {
    const name = repositoryNameOf(url);
    const listed = `${this.git("remote", "-v")}\n${this.git("config", "--get-regexp", "^remote\\..*url$")}`;
    return Array.from(listed.matchAll(/^\S+\s+(.+?)(?: \((?:fetch|push)\))?$/gm), ([, each = ""]) =>
      repositoryNameOf(each),
    ).some(
      (each) => each === name || (/^[^./]+\//.test(each) && each.replace(/^[^/]*/, "") === name.replace(/^[^/]*/, "")),
    );
  }

  /** Whether the branch is the one that the checkout is, or will be merged into. */
  isMainLine(ref: string): boolean {
    const branch = ref.replace(/^refs\/heads\//, "");
    const since = this.since?.replace(/^(?:refs\/remotes\/)?origin\/|^refs\/heads\//, "");
    const target = since !== undefined && since !== "HEAD" && this.isBranch(since) ? since : undefined;
    const named = target ?? this.git("branch", "--show-current");
    const present = USUAL_MAIN_LINES.filter((each) => this.isBranch(each));
    const usual = present.includes(named) ? [named] : present.length > 0 ? present.slice(0, 1) : USUAL_MAIN_LINES;
    const remote = this.git("symbolic-ref", "--short", "refs/remotes/origin/HEAD").replace("origin/", "");
    if (["", "HEAD", named, ...(remote ? [remote] : usual)].includes(branch)) return true;
    // A job's checkout often has no branch, and names its base by the commit.
    const commits = target === undefined ? ["HEAD", this.since ?? []].flat().map((each) => this.commitOf(each)) : [];
    return this.tipsOf(branch).some((tip) => commits.includes(tip));
  }

  async open(url: string, ref: string): Promise<GitSource> {
    const isOwn = this.isOwnAddress(url);
    if (isOwn && this.isMainLine(ref)) return this.own;
    const known = isOwn
      ? [`refs/remotes/origin/${ref.replace(/^refs\/heads\//, "")}`, ref]
          .map((each) => this.commitOf(each))
          .find(Boolean)
      : undefined;
    if (known) return getOrCreate(this.others, `${ref} ${known}`, () => this.atRevision(ref, known));
    const { toolbox, fetch } = this.options;
    const remote = { kind: "repository", url, ref: ref || "HEAD" } as const;
    const top = await toolbox.remotes.resolve(fetch, (find) => find(remote));
    if (top !== undefined) {
      const label = `${repositoryNameOf(url)}@${remote.ref}`;
      const locate: Checkout["locate"] = (file) => ({
        path: file,
        name: path.posix.join(label, relativePath(top, file)),
        root: "",
      });
      return { tree: closedTree(top), top, locate, isOwn: false };
    }
    const { cause, hint } = toolbox.remotes.whyMissing(remote);
    if (isOwn && !fetch)
      throw new NotFollowed(
        `deploys the revision ${ref}, which this clone lacks`,
        "Fetch it with git, or add --fetch.",
      );
    throw new NotFollowed(
      `deploys from ${describeRemote(remote)}, which ${cause}`,
      fetch ? hint : "Add --fetch. If that address is this repository's, add it as a git remote.",
    );
  }

  /** The real path of a file or folder that the deployment names, from `from` or the top. Undefined if there is none. */
  find(deployment: Reader, { top, tree, branch }: GitSource, name: string, from = top): string | undefined {
    deployment.assume(
      "branch",
      branch ?? "",
      `now follows ${branch ?? "the main line"}, where it followed another branch`,
    );
    const file = path.join(from, name);
    const real = realPathIfAny(file);
    if (![file, real ?? file].every((each) => isWithin(top, each)))
      throw new NotFollowed(`has a path that leaves the repository, ${name}`, "Give a path inside the repository.");
    const withheld = withheldAround(tree, real ?? file).filter((gap) => isWithin(gap.path, real ?? file));
    deployment.restsOn.push(...withheld.map(({ content }) => content));
    if (withheld[0])
      throw new NotFollowed(`deploys ${name}, of which ${withheld[0].reason}`, withheld[0].hint, withheld[0].type);
    return real === undefined || (tree.isCompared && tree.isIgnored(real)) ? undefined : real;
  }

  folder(deployment: Reader, source: GitSource, name: string): string {
    const real = this.find(deployment, source, name);
    if (real === undefined || !statsOf(real)?.isDirectory())
      throw new NotFollowed(`deploys ${name}, which is no folder of its repository`, `Mend its path. ${OR_REVIEW}`);
    if (source.isOwn) deployment.root ??= source.locate(real).root;
    return real;
  }

  /** The files below a folder that a controller would get. One that cannot be read is a gap. */
  filesIn(
    deployment: Reader,
    { tree }: GitSource,
    folder: string,
    skips: (file: string) => boolean = () => false,
  ): { path: string; real: string }[] {
    const { files, gaps } = walk(folder, tree, (entry) =>
      tree.isIgnored(entry.real) || skips(entry.path) ? { reason: "" } : undefined,
    );
    for (const { path: file, ...gap } of gaps)
      deployment.addGap({ ...gap, reason: `deploys ${relativePath(folder, file)}, of which ${gap.reason}` });
    return files;
  }

  /** The paths of all files, from the top. */
  listing({ top, tree }: GitSource): string[] {
    return getOrCreate(this.listings, top, () =>
      walk(top, tree, (entry) => (tree.isIgnored(entry.real) ? { reason: "" } : undefined)).files.map((each) =>
        relativePath(top, each.path),
      ),
    );
  }

  private get repository(): string | undefined {
    const { tree } = this.own;
    return tree.root === undefined ? undefined : (tree.workingPathOf?.(tree.root) ?? tree.root);
  }

  private atRevision(ref: string, commit: string): GitSource {
    const { repository = "", own } = this;
    const tree = new Revision(commit, repository, this.options.toolbox.workingTree(repository, own.tree.isCompared));
    this.revisions.push(tree);
    const locate: Checkout["locate"] = (file) => ({
      path: file,
      name: `${ref}:${relativePath(tree.root, file) || "."}`,
      root: "",
    });
    const branch = ref.replace(/^refs\/heads\//, "");
    return { tree, top: tree.root, locate, isOwn: false, branch: this.isBranch(branch) ? branch : undefined };
  }

  private tipsOf(branch: string): string[] {
    return [`refs/remotes/origin/${branch}`, `refs/heads/${branch}`].flatMap((each) => this.commitOf(each) || []);
  }

  private isBranch(name: string): boolean {
    return this.tipsOf(name).length > 0;
  }

  private commitOf(ref: string): string {
    return this.git("rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`);
  }

  /** Empty where git has no answer. */
  private git(...args: string[]): string {
    return getOrCreate(this.answers, args.join("\0"), () => {
      try {
        return this.repository === undefined ? "" : gitIn(this.repository, "", "")(args).trim();
      } catch (error) {
        if (error instanceof UserError) return "";
        throw error;
      }
    });
  }
}
