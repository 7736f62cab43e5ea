/** A draft in the tab's sessionStorage. It outlives a reload, never leaves the tab, and no other tab can overwrite it. */
import { type FileDraft, sizeOf } from "./file-draft.ts";
import type { Step } from "./undo-steps.ts";

const VERSION = 1;
/** Browsers refuse about five million characters, and trying takes long. */
const MAX_CHARS = 4_500_000;

export interface StoredDraft<Value> {
  readonly value?: Value;
  readonly undo?: Step[];
  readonly redo?: Step[];
  /** Stands in the place of a text that did not fit, so that its loss is told after a reload. */
  readonly lost?: boolean;
}

/** What a reload would bring back: the text with its undo history, the text alone, or nothing. */
export type Kept = "all" | "text" | "nothing";

export function sizeOfDraft({ value, undo = [], redo = [] }: StoredDraft<FileDraft>): number {
  const patches = [...undo, ...redo].flatMap(({ files }) => files);
  return patches.reduce(
    (sum, { name, splice }) => sum + name.length + (splice?.insert.length ?? 0),
    sizeOf(value?.files ?? []),
  );
}

function tryToStore(key: string, draft: StoredDraft<FileDraft>): boolean {
  if (sizeOfDraft(draft) > MAX_CHARS) return false;
  try {
    window.sessionStorage.setItem(key, JSON.stringify({ version: VERSION, ...draft }));
    return true;
  } catch {
    return false;
  }
}

export function storeDraft(key: string, draft: StoredDraft<FileDraft>): Kept {
  if (tryToStore(key, draft)) return "all";
  if (tryToStore(key, { value: draft.value })) return "text";
  // An older text must not come back as if it were the last. The mark is shorter than any draft that it replaces.
  tryToStore(key, { lost: true });
  return "nothing";
}

export function restoreDraft<Value extends FileDraft>(key: string): StoredDraft<Value> {
  let text: string | null = null;
  try {
    text = window.sessionStorage.getItem(key);
    const stored = JSON.parse(text ?? "") as StoredDraft<Value> & { version?: number };
    return stored.version === VERSION && Array.isArray(stored.value?.files) ? stored : { lost: true };
  } catch {
    return { lost: text !== null };
  }
}
