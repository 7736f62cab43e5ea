import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { ENV, SCRATCH } from "./command.ts";

/** A git repository in a new folder. `write` takes texts by path, and undefined removes a file. */
export function scratchRepository(files = {}) {
  const cwd = mkdtempSync(path.join(SCRATCH, "repository "));
  const env = { ...ENV, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.test", ...args], {
      cwd,
      env,
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  const write = (texts) => {
    for (const [name, text] of Object.entries(texts)) {
      mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
      if (text === undefined) rmSync(path.join(cwd, name), { recursive: true });
      else writeFileSync(path.join(cwd, name), text);
    }
  };
  const commit = (texts = {}) => (
    write(texts),
    git("add", "--all"),
    git("commit", "--allow-empty", "-m", "Change"),
    git("rev-parse", "HEAD")
  );
  git("init", "--initial-branch=main");
  return { cwd, git, write, commit, first: commit(files) };
}
