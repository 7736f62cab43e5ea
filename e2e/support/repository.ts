import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { ENV, SCRATCH, scratchFile } from "./command.ts";

const GIT_CONFIG_GLOBAL = scratchFile(
  "gitconfig",
  "[user]\nname = Test\nemail = test@example.test\n[maintenance]\nauto = false\n[core]\nfsync = none\n",
);
// A test process is large, so starting a program from it takes longer than git does. One shell runs several.
const COMMIT = "git add --all && git commit --quiet --allow-empty -m Change && git rev-parse HEAD";

/** A git repository in a new folder. `write` takes texts by path, and undefined removes a file. */
export function scratchRepository(files = {}) {
  const cwd = mkdtempSync(path.join(SCRATCH, "repository "));
  const env = { ...ENV, GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM: "1" };
  const run = (program, ...args) => execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();
  const write = (texts) => {
    for (const [name, text] of Object.entries(texts)) {
      mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
      if (text === undefined) rmSync(path.join(cwd, name), { recursive: true });
      else writeFileSync(path.join(cwd, name), text);
    }
  };
  const commit = (texts = {}) => (write(texts), run("sh", "-c", COMMIT));
  write(files);
  const first = run("sh", "-c", `git init --quiet --template= --initial-branch=main && ${COMMIT}`);
  return { cwd, git: (...args) => run("git", ...args), write, commit, first };
}
