import { UserError } from "@rolegraph/rbac";
import { run } from "../tool.ts";

/**
 * The revision before the work that is not merged yet, for a hook. Hooks also run on clean checkouts, in CI and before a
 * push, where HEAD would be the same as the files and everything would pass.
 */
export function revisionBeforePendingWork(): string {
  const git = (...args: string[]): string | undefined => {
    try {
      return run("git", args, { purpose: "find the work that is not merged", hint: "" }).trim();
    } catch {
      return undefined;
    }
  };
  const head = git("rev-parse", "--verify", "HEAD");
  if (git("diff", "--cached", "--name-only")) return "HEAD";
  const mergeBase = [
    process.env.PRE_COMMIT_FROM_REF ?? [],
    "origin/HEAD",
    "origin/main",
    "origin/master",
    "main",
    "master",
  ]
    .flat()
    .map((ref) => git("merge-base", "--end-of-options", ref, "HEAD"))
    .find(Boolean);
  if (mergeBase !== undefined && mergeBase !== head) return mergeBase;
  if (git("status", "--porcelain")) return "HEAD";
  // Only on the main branch is the last commit the whole of the work.
  const parent = mergeBase && git("rev-parse", "--verify", "HEAD^");
  if (parent) return parent;
  throw new UserError(
    "Nothing is staged, and this clone does not tell where the branch began, so there is no change to judge.",
    "Fetch the history, give pre-commit --from-ref and --to-ref, or use --since REF.",
  );
}
