/** The drafts of this tab's editors. */
import { CURRENT_DEFAULTS } from "@rolegraph/defaults";
import type { ObjectRef } from "@rolegraph/rbac";
import { Draft } from "./draft.ts";
import type { FileDraft } from "./file-draft.ts";
import { hasUnsaved } from "./saved-files.ts";

/** Longer texts are analysed but not shown: laying them out would block the page. */
export const MAX_EDITED_CHARS = 3_000_000;
/** How the label of a step that applied a fix starts. */
export const FIX_LABEL = "fix ";

export interface ManifestsDraft extends FileDraft {
  readonly defaultNamespace: string;
  /** `defaults`, `defaults:` and an older Kubernetes version, `none`, or `context:` and a context's name. */
  readonly base: string;
}

export const manifestsDraft = new Draft<ManifestsDraft>("rolegraph.manifests", {
  files: [],
  defaultNamespace: "default",
  base: "defaults",
});

export interface ChangeDraft extends FileDraft {
  /** One of kubectl's methods; `whole` for a whole state in `files`; or `context:` and the context to compare with. */
  readonly mode: string;
  /** Empty for the source's own. */
  readonly defaultNamespace: string;
  readonly removeExtraPermissions: boolean;
  readonly removeExtraSubjects: boolean;
  readonly deletions: readonly ObjectRef[];
}

const NO_CHANGE: ChangeDraft = {
  files: [],
  mode: "apply",
  defaultNamespace: "",
  removeExtraPermissions: false,
  removeExtraSubjects: false,
  deletions: [],
};

export const changeDraft = new Draft<ChangeDraft>("rolegraph.change", NO_CHANGE);

/** The repository that Drift compares with. A change that is being tried is no part of it. */
export const driftDraft = new Draft<ChangeDraft>("rolegraph.drift", NO_CHANGE);

/** The draft that a view of a change is about. */
export function changeDraftOf(tab: string | undefined): Draft<ChangeDraft> {
  return tab === "drift" ? driftDraft : changeDraft;
}

export const logDraft = new Draft<FileDraft>("rolegraph.log", { files: [] });

export const policyDraft = new Draft<FileDraft>("rolegraph.policy", { files: [] });
export const POLICY_FILE = "rbac-policy.yaml";

export interface MembersDraft extends FileDraft {
  /** The key of the source that the lists were given for. Another cluster has other people. */
  readonly source: string;
  readonly userPrefix: string;
  readonly groupPrefix: string;
}

export const membersDraft = new Draft<MembersDraft>("rolegraph.members", {
  files: [],
  source: "",
  userPrefix: "",
  groupPrefix: "",
});

export const baselineDraft = new Draft<FileDraft>("rolegraph.baseline", { files: [] });

for (const draft of [manifestsDraft, changeDraft, driftDraft, logDraft, policyDraft, membersDraft, baselineDraft]) {
  document.addEventListener("visibilitychange", () => draft.flush());
  window.addEventListener("beforeunload", (event) => {
    draft.flush();
    // The browser does not tell a reload, which a draft outlives, from the closing of the tab.
    const hasDeletions = draft === changeDraft && changeDraft.get().deletions.length > 0;
    if (draft.kept === "nothing" || hasDeletions || hasUnsaved(draft.get().files)) event.preventDefault();
  });
}

/** The context that a setting such as `context:prod` names. */
export function contextIn(setting: string): string | undefined {
  return /^context:(.*)/s.exec(setting)?.[1];
}

/** The Kubernetes version that a setting such as `defaults:1.31` names. */
export function defaultsIn(setting: string): string | undefined {
  return setting === "defaults" ? CURRENT_DEFAULTS : /^defaults:(.*)/s.exec(setting)?.[1];
}

/** The setting for a State that lies over this version's defaults, or over none. */
export function baseSetting(defaults: string | undefined): string {
  return defaults === undefined ? "none" : defaults === CURRENT_DEFAULTS ? "defaults" : `defaults:${defaults}`;
}

/** Longer texts take longer to read, so they wait for a longer pause in typing. */
export function typingPause(size: number): number {
  return Math.min(150 + size / 4000, 600);
}
