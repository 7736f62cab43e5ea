/** What the page may have the worker do with a state. */
import { parseDenials, usageOf, type Usage } from "@rolegraph/audit";
import { encodeChange, encodeLinkData, parseAddress, sliceFor } from "@rolegraph/links";
import { objectsToYaml, writeSnapshotFile } from "@rolegraph/manifests";
import { ask, type ParamsOf, type QuestionName } from "@rolegraph/questions";
import { EMPTY_SNAPSHOT, formatRef, stepsOf, type ObjectRef } from "@rolegraph/rbac";
import { diffComment } from "@rolegraph/reports";
import type { unwrap } from "@rolegraph/sources";

export type TaskInput = ReturnType<typeof unwrap>;

function changeText({ state: { policy }, comparison }: TaskInput): string {
  const change = comparison?.change;
  if (!change)
    return objectsToYaml([...policy.snapshot.roles, ...policy.snapshot.bindings].filter(({ builtIn }) => !builtIn));
  const comments = [
    `Method: ${change.method}`,
    ...change.deletions.map((ref) => `Deletes ${JSON.stringify(formatRef(ref))}`),
  ];
  return (
    comments.map((line) => `# ${line}\n`).join("") + objectsToYaml(stepsOf(change).flatMap(({ given }) => given ?? []))
  );
}

export const TASKS = {
  ask: ({ state, comparison }: TaskInput, name: QuestionName, params: ParamsOf<QuestionName>): unknown =>
    ask(comparison ?? state, name, params),
  /** The data for a link to everything and, where the view at `hash` has one, to its slice. */
  linkData: ({ state }: TaskInput, hash: string): { whole: string; slice?: string } => {
    const slice = sliceFor(state, parseAddress(hash));
    return { whole: encodeLinkData(state.file), slice: slice && encodeLinkData(slice) };
  },
  focus: ({ state }: TaskInput): ObjectRef | undefined => ask(state, "summary", {}).focus,
  /** The parameters that carry the change in a link. */
  changeParams: ({ state, comparison }: TaskInput): { change?: string; versus?: string } =>
    comparison?.change ? { change: encodeChange(comparison.change) } : { versus: encodeLinkData(state.file) },
  changeText,
  deletion: (_: TaskInput, ref: ObjectRef): string =>
    encodeChange({ method: "apply", snapshot: EMPTY_SNAPSHOT, order: [], deletions: [ref] }),
  diffComment: ({ state, comparison }: TaskInput): string =>
    diffComment(ask(comparison ?? state, "diff-groups", {}), ask(comparison ?? state, "diff-risks", { limit: 25 })),
  /** The messages in a log, and nothing else of it. */
  denialsIn: (_: TaskInput, text: string): string =>
    parseDenials(text)
      .map((denial) => denial.text)
      .join("\n"),
  rolesForUsage: (
    { state: { policy } }: TaskInput,
    usage: Usage,
    who: { user?: string; group: readonly string[] },
  ): string => usageOf(policy, usage, who).yaml ?? "",
  snapshotText: ({ state }: TaskInput): string => writeSnapshotFile(state.file),
};

export type Tasks = typeof TASKS;
