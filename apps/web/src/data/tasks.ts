/** What the page may have the worker do with a state. */
import { parseDenials, usageOf, type Usage } from "@rolegraph/audit";
import { objectsToYaml, writeSnapshotFile } from "@rolegraph/manifests";
import {
  ask,
  diffComment,
  encodeChange,
  encodeLinkData,
  parseAddress,
  sliceFor,
  type ParamsOf,
  type QuestionName,
  type State,
} from "@rolegraph/questions";
import { EMPTY_SNAPSHOT, formatRef, stepsOf, type ObjectRef } from "@rolegraph/rbac";

function changeText({ change, policy }: State): string {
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
  ask: (state: State, name: QuestionName, params: ParamsOf<QuestionName>): unknown => ask(state, name, params),
  /** The data for a link to everything and, where the view at `hash` has one, to its slice. */
  linkData(state: State, hash: string): { whole: string; slice?: string } {
    const slice = sliceFor(state, parseAddress(hash));
    return { whole: encodeLinkData(state.file), slice: slice && encodeLinkData(slice) };
  },
  focus: (state: State): ObjectRef | undefined => ask(state, "summary", {}).focus,
  /** The parameters that carry the change in a link. */
  changeParams: ({ change, file }: State): { change?: string; versus?: string } =>
    change ? { change: encodeChange(change) } : { versus: encodeLinkData(file) },
  changeText,
  deletion: (_: State, ref: ObjectRef): string =>
    encodeChange({ method: "apply", snapshot: EMPTY_SNAPSHOT, order: [], deletions: [ref] }),
  diffComment: (state: State): string =>
    diffComment(ask(state, "diff-groups", {}), ask(state, "diff-risks", { limit: 25 })),
  /** The messages in a log, and nothing else of it. */
  denialsIn: (_: State, text: string): string =>
    parseDenials(text)
      .map((denial) => denial.text)
      .join("\n"),
  rolesForUsage: ({ policy }: State, usage: Usage, who: ParamsOf<"subject"> & { group: string[] }): string =>
    usageOf(policy, usage, who).yaml ?? "",
  snapshotText: (state: State): string => writeSnapshotFile(state.file),
};

export type Tasks = typeof TASKS;
