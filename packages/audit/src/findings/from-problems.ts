import type { Fix } from "@rolegraph/manifests";
import type { Policy, Problem } from "@rolegraph/rbac";
import type { Report } from "./rule.ts";

/** The reader's problems with these codes, as findings. One that is about no object is about its file. */
export function reportsOf(
  policy: Policy,
  codes: readonly string[],
  repair?: (problem: Problem) => Pick<Fix, "title" | "edits"> | undefined,
): Report[] {
  return policy.snapshot.problems
    .filter(({ code }) => codes.includes(code))
    .map((problem) => {
      const { severity, message, source, object = { kind: "File", name: source?.file ?? "" } } = problem;
      const fix = repair?.(problem);
      return { severity, message, source, object, fix: fix && { ...fix, object, source } };
    });
}

/** kustomize has yet to rename and patch these objects, so what they say alone is not what a cluster gets. */
export function isUnbuilt({ snapshot }: Policy): boolean {
  return snapshot.problems.some(
    ({ code, message, source }) =>
      code === "kustomize" ||
      (code === "duplicate-object" && /patch[^/]*\.ya?ml/.test(`${message} ${source?.file ?? ""}`)),
  );
}
