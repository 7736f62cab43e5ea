/** What the user has typed or dropped. It outlives a reload of this tab, and never leaves the tab. */
import type { ManifestFile } from "@rolegraph/manifests";
import type { ObjectRef } from "@rolegraph/rbac";
import { useSyncExternalStore } from "react";
import { Store } from "../routing/store.ts";

const VERSION = 1;
/** Browsers refuse about five million characters, and trying takes long. */
const MAX_KEPT_CHARS = 4_500_000;
/** Storing more at each key would slow typing, so it waits for a pause, or until the page is left. */
const SAVED_AT_ONCE_CHARS = 100_000;
const SAVE_PAUSE_MS = 1000;

/** Longer texts are analysed but not shown: laying them out would block the page. */
export const MAX_EDITED_CHARS = 3_000_000;

export interface FileDraft {
  readonly files: readonly ManifestFile[];
}

export class Draft<Value extends FileDraft> extends Store<Value> {
  /** False while the browser has no room for the draft. */
  kept = true;
  private unsaved?: number;

  constructor(
    private readonly key: string,
    empty: Value,
  ) {
    super({ ...empty, ...restore(key) });
    window.addEventListener("beforeunload", (event) => {
      this.flush();
      if (!this.kept) event.preventDefault();
    });
    document.addEventListener("visibilitychange", () => this.flush());
  }

  update(changes: Partial<Value>): void {
    const value = { ...this.get(), ...changes };
    const size = sizeOf(value.files);
    window.clearTimeout(this.unsaved);
    this.unsaved = undefined;
    if (size > SAVED_AT_ONCE_CHARS && size <= MAX_KEPT_CHARS)
      this.unsaved = window.setTimeout(() => this.flush(), SAVE_PAUSE_MS);
    else this.kept = this.save(value);
    this.set(value);
  }

  private flush(): void {
    if (this.unsaved === undefined) return;
    this.unsaved = undefined;
    const wasKept = this.kept;
    this.kept = this.save(this.get());
    // Views draw again only for a new value.
    if (this.kept !== wasKept) this.set({ ...this.get() });
  }

  private save(value: Value): boolean {
    try {
      // An older text must not come back in place of one that did not fit.
      window.sessionStorage.removeItem(this.key);
      if (sizeOf(value.files) > MAX_KEPT_CHARS) return false;
      window.sessionStorage.setItem(this.key, JSON.stringify({ version: VERSION, value }));
      return true;
    } catch {
      return false;
    }
  }
}

function restore(key: string): Partial<FileDraft> {
  try {
    const stored = JSON.parse(window.sessionStorage.getItem(key) ?? "{}") as { version?: number; value?: FileDraft };
    return stored.version === VERSION && Array.isArray(stored.value?.files) ? stored.value : {};
  } catch {
    return {};
  }
}

export function sizeOf(files: readonly ManifestFile[]): number {
  return files.reduce((sum, { text }) => sum + text.length, 0);
}

export function isBlank({ files }: FileDraft): boolean {
  return !files.some(({ text }) => /\S/.test(text));
}

export function useDraft<Value extends FileDraft>(draft: Draft<Value>): Value {
  return useSyncExternalStore(draft.subscribe, draft.get);
}

export interface ManifestsDraft extends FileDraft {
  readonly defaultNamespace: string;
  /** `defaults`, `none`, or `context:` and a context's name. */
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
  readonly removeExtraPermissions: boolean;
  readonly removeExtraSubjects: boolean;
  readonly deletions: readonly ObjectRef[];
}

export const changeDraft = new Draft<ChangeDraft>("rolegraph.change", {
  files: [],
  mode: "apply",
  removeExtraPermissions: false,
  removeExtraSubjects: false,
  deletions: [],
});

export const logDraft = new Draft<FileDraft>("rolegraph.log", { files: [] });

/** Longer texts take longer to read, so they wait for a longer pause in typing. */
export function typingPause(size: number): number {
  return Math.min(150 + size / 4000, 600);
}
