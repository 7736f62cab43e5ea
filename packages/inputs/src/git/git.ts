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

export type Git = (args: readonly string[], input?: string) => string;

export function gitIn(cwd: string, purpose: string, hint: string, env?: NodeJS.ProcessEnv): Git {
  return (args, input) =>
    run("git", ["-c", "core.fsmonitor=", "-c", "core.hooksPath=", ...args], {
      purpose,
      hint,
      cwd,
      env: { ...process.env, ...OVERRIDES, ...env },
      input,
    });
}

export interface IndexEntry {
  readonly name: string;
  readonly mode: string;
  readonly id: string;
  /** As outside a sparse checkout. */
  readonly skipsWorktree: boolean;
}

export const recordsIn = (output: string): string[] => output.split("\0").filter(Boolean);

export function indexEntries(git: Git, paths: readonly string[] = []): IndexEntry[] {
  return recordsIn(git(["ls-files", "-t", "--stage", "-z", "--", ...paths])).map((record) => {
    const [tag, mode = "", id = ""] = record.split(" ", 3);
    return { name: record.slice(record.indexOf("\t") + 1), mode, id, skipsWorktree: tag === "S" };
  });
}
