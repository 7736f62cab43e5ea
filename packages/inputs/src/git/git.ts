import { run } from "../tool.ts";

export const SYMLINK = "120000";
export const SUBMODULE = "160000";

/** A hook's variables name the repository and its index, relative to a folder that is not ours. */
const OVERRIDES = {
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_LITERAL_PATHSPECS: "1",
  // Git LFS would ask its server.
  GIT_LFS_SKIP_SMUDGE: "1",
};

export const gitEnvironment = (more?: NodeJS.ProcessEnv): NodeJS.ProcessEnv => ({
  ...process.env,
  ...OVERRIDES,
  ...more,
});

/** A repository's settings must not start programs. */
export const GIT_FLAGS = ["-c", "core.fsmonitor=", "-c", "core.hooksPath="];

export type Git = (args: readonly string[], input?: string) => string;

export function gitIn(cwd: string, purpose: string, hint: string, env?: NodeJS.ProcessEnv): Git {
  return (args, input) => run("git", [...GIT_FLAGS, ...args], { purpose, hint, cwd, env: gitEnvironment(env), input });
}

export interface IndexEntry {
  readonly name: string;
  readonly mode: string;
  readonly id: string;
  /** As outside a sparse checkout. */
  readonly skipsWorktree: boolean;
  /** Git was told not to look whether it changed. */
  readonly isAssumedUnchanged: boolean;
}

export const recordsIn = (output: string): string[] => output.split("\0").filter(Boolean);

export function indexEntries(git: Git, paths: readonly string[] = []): IndexEntry[] {
  return recordsIn(git(["ls-files", "-v", "--stage", "-z", "--", ...paths])).map((record) => {
    const [tag = "", mode = "", id = ""] = record.split(" ", 3);
    const name = record.slice(record.indexOf("\t") + 1);
    return { name, mode, id, skipsWorktree: tag === "S" || tag === "s", isAssumedUnchanged: tag >= "a" };
  });
}
