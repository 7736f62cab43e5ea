/** What the page may have the worker do with a state. */
import {
  bareChecks,
  changeForCut,
  describeUnloggedPermission,
  parseDenials,
  replay,
  type Replay,
  type ReviewRow,
  type Usage,
  usageOf,
  withCheckFor,
  withLastUse,
} from "@rolegraph/audit";
import { CURRENT_DEFAULTS } from "@rolegraph/defaults";
import { encodeChange, encodeLinkData, linkToChange, parseAddress, sliceFor } from "@rolegraph/links";
import { type ManifestFile, objectsToYaml, type SnapshotFile, writeSnapshotFile } from "@rolegraph/manifests";
import { readMembers } from "@rolegraph/manifests/members";
import {
  ask,
  askAboutChange,
  type ParamsOf,
  type PolicyTexts,
  type QuestionName,
  requireComparison,
  startingPolicyOf,
} from "@rolegraph/questions";
import { type ObjectRef, refOf, type Request, stepsOf, UserError } from "@rolegraph/rbac";
import { diffComment } from "@rolegraph/reports";
import { draftFilesOf, memberListsOf, type State, type unwrap, withoutMemberLists } from "@rolegraph/sources";
import { BASELINE_TASKS } from "./baseline-tasks.ts";
import type { ChangeDraft, ManifestsDraft } from "./drafts.ts";

export type TaskInput = ReturnType<typeof unwrap>;

/** A link's change, or its whole State to compare with, as the Changes editor holds one. */
function changeDraft({ state, comparison }: TaskInput): Partial<ChangeDraft> {
  if (!comparison?.change) return { mode: "whole", deletions: [], files: draftFilesOf(state) };
  const { method: mode, deletions, removeExtraPermissions = false, removeExtraSubjects = false } = comparison.change;
  const text = objectsToYaml(stepsOf(comparison.change).flatMap(({ given }) => given ?? []));
  return { mode, deletions, removeExtraPermissions, removeExtraSubjects, files: [{ name: "shared.yaml", text }] };
}

/** A view that has no answer, such as that of a renamed role, has no slice. It can still be shared with everything. */
function sliceIfAny(state: State, hash: string, withMembers: boolean): SnapshotFile | undefined {
  try {
    return sliceFor(state, parseAddress(hash), withMembers);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

export const TASKS = {
  ...BASELINE_TASKS,
  ask: ({ state, comparison }: TaskInput, name: QuestionName, params: ParamsOf<QuestionName>): unknown =>
    ask(comparison ?? state, name, params),
  /** The data for a link to everything and, where the view at `hash` has one, to its slice. */
  linkData: ({ state }: TaskInput, hash: string, withMembers: boolean): { whole: string; slice?: string } => {
    const slice = sliceIfAny(state, hash, withMembers);
    return { whole: encodeLinkData(state.file, withMembers), slice: slice && encodeLinkData(slice, withMembers) };
  },

  /** The member lists alone, for a link that points at its source. */
  membersData: ({ state }: TaskInput): string => encodeLinkData({ snapshot: memberListsOf(state.file.snapshot) }, true),

  /** Throws for a file that is no member list. */
  checkMembers: (_: TaskInput, files: readonly ManifestFile[]): void => void readMembers(files),

  lastUse: ({ state }: TaskInput, rows: readonly ReviewRow[], usage: Usage): ReviewRow[] =>
    withLastUse(state.policy, rows, usage),
  /** The named role if it is there, and else the one that a screen opens by itself. */
  openRole: ({ state }: TaskInput, name = "", namespace?: string): ObjectRef | undefined => {
    const role = state.policy.role(name, namespace);
    return role ? refOf(role) : ask(state, "summary", {}).focus;
  },
  manifestsDraft: ({ state }: TaskInput): Partial<ManifestsDraft> => ({
    files: draftFilesOf(state),
    base:
      state.file.defaults === undefined
        ? "none"
        : state.file.defaults === CURRENT_DEFAULTS
          ? "defaults"
          : `defaults:${state.file.defaults}`,
  }),
  /** The parameters that carry the change in a link. */
  changeParams: ({ state, comparison }: TaskInput, withMembers: boolean): { change?: string; versus?: string } =>
    comparison?.change
      ? { change: encodeChange(comparison.change, withMembers) }
      : { versus: encodeLinkData(state.file, withMembers) },
  changeDraft,
  /** The change that deletes an object or, with `index`, one rule of a role. */
  cut: ({ state }: TaskInput, object: ObjectRef, index?: number): string =>
    encodeChange(changeForCut(state.policy, { object, index })),
  diffComment: (
    { comparison }: TaskInput,
    baseUrl: string,
    files: PolicyTexts | undefined,
    usage: Usage | undefined,
  ): string => {
    const review = askAboutChange(requireComparison(comparison), { ...files }, { auditLog: usage });
    return diffComment(review, { link: linkToChange(requireComparison(comparison), review, baseUrl, files?.policy) });
  },
  replay: ({ comparison }: TaskInput, usage: Usage): Replay => {
    const { before, after } = requireComparison(comparison);
    return replay(before.policy, after.policy, usage);
  },
  startingPolicy: ({ state }: TaskInput): string => startingPolicyOf(state).text,
  withCheckFor: ({ state }: TaskInput, text: string, request: Request): ReturnType<typeof withCheckFor> =>
    withCheckFor(state.policy, text, request),
  bareChecks: (_: TaskInput, files: readonly ManifestFile[]): string => bareChecks(files),
  /** The messages in a log, and nothing else of it. */
  denialsIn: (_: TaskInput, text: string): string =>
    parseDenials(text)
      .map((denial) => denial.text)
      .join("\n"),
  rolesForUsage: (
    { state: { policy } }: TaskInput,
    usage: Usage,
    who: { user?: string; group: readonly string[] },
  ): { yaml?: string; kept: string[] } => {
    const { yaml, kept } = usageOf(policy, usage, who);
    return { yaml, kept: kept.map(describeUnloggedPermission) };
  },
  snapshotText: ({ state: { file } }: TaskInput, withMembers: boolean): string =>
    writeSnapshotFile(withMembers ? file : { ...file, snapshot: withoutMemberLists(file.snapshot) }),
};

export type Tasks = typeof TASKS;
