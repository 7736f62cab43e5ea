/** What the user has typed or dropped into one editor, with one undo history for its files and settings. */
import type { ManifestFile } from "@rolegraph/manifests";
import { Store } from "../routing/store.ts";
import { restoreDraft, sizeOfDraft, storeDraft, type Kept } from "./draft-storage.ts";
import type { FileDraft } from "./file-draft.ts";
import { afterStep, stepBetween, type Step } from "./undo-steps.ts";

const MAX_UNDO_STEPS = 1000;
/** Keys that follow one another within this time are undone together. */
const TYPING_BURST_MS = 700;
/** Storing more at each key would slow typing, so it waits for a pause, or until the page is left. */
const SAVED_AT_ONCE_CHARS = 100_000;
const SAVE_PAUSE_MS = 1000;

export class Draft<Value extends FileDraft> extends Store<Value> {
  kept: Kept = "all";
  /** Before this page was loaded, the tab had a text that could not be kept. */
  wasLost: boolean;
  private readonly undoSteps: Step[];
  private readonly redoSteps: Step[];
  private burst?: { readonly name: string; readonly start: Value; readonly until: number };
  private unsaved?: number;

  constructor(
    private readonly key: string,
    empty: Value,
  ) {
    const { value, undo = [], redo = [], lost = false } = restoreDraft<Value>(key);
    super({ ...empty, ...value });
    [this.undoSteps, this.redoSteps, this.wasLost] = [undo, redo, lost];
  }

  get undoLabel(): string | undefined {
    return this.undoSteps.at(-1)?.label;
  }

  get redoLabel(): string | undefined {
    return this.redoSteps.at(-1)?.label;
  }

  /** One step of the history. `label` completes "Undo the …". */
  update(changes: Partial<Value>, label = "change of a setting"): void {
    this.burst = undefined;
    this.record({ ...this.get(), ...changes }, this.get(), label);
  }

  setFiles(files: readonly ManifestFile[], label: string): void {
    this.update({ files } as Partial<Value>, label);
  }

  /** The new text of a file, which is added if it is not there. A paste or a deleted selection is a step of its own. */
  type(name: string, text: string): void {
    const value = this.get();
    const old = value.files.find((file) => file.name === name);
    const files = old
      ? value.files.map((file) => (file === old ? { name, text } : file))
      : [...value.files, { name, text }];
    const isKey = Math.abs(text.length - (old?.text.length ?? 0)) === 1;
    const start = isKey && this.burst?.name === name && Date.now() < this.burst.until ? this.burst.start : value;
    if (start !== value) this.undoSteps.pop();
    this.burst = isKey ? { name, start, until: Date.now() + TYPING_BURST_MS } : undefined;
    this.record({ ...value, files }, start, "edit");
  }

  /** Both return the name of a file that changed, if one did. */
  undo(): string | undefined {
    return this.travel(this.undoSteps, this.redoSteps);
  }

  redo(): string | undefined {
    return this.travel(this.redoSteps, this.undoSteps);
  }

  /** Stores what is waiting for a pause. */
  flush(): void {
    if (this.unsaved === undefined) return;
    const wasKept = this.kept;
    this.store(this.get());
    // Views draw again only for a new value.
    if (this.kept !== wasKept) this.set({ ...this.get() });
  }

  private record(next: Value, start: Value, label: string): void {
    if (this.undoSteps.push(stepBetween(next, start, label)) > MAX_UNDO_STEPS) this.undoSteps.shift();
    this.redoSteps.length = 0;
    this.commit(next);
  }

  private travel(from: Step[], to: Step[]): string | undefined {
    const step = from.pop();
    if (!step) return undefined;
    const next = afterStep(this.get(), step);
    to.push(stepBetween(next, this.get(), step.label));
    this.burst = undefined;
    this.commit(next);
    return step.files.find(({ splice }) => splice)?.name;
  }

  private commit(value: Value): void {
    this.wasLost = false;
    window.clearTimeout(this.unsaved);
    if (sizeOfDraft({ value, undo: this.undoSteps, redo: this.redoSteps }) <= SAVED_AT_ONCE_CHARS) this.store(value);
    else this.unsaved = window.setTimeout(() => this.flush(), SAVE_PAUSE_MS);
    this.set(value);
  }

  private store(value: Value): void {
    this.unsaved = undefined;
    this.kept = storeDraft(this.key, { value, undo: this.undoSteps, redo: this.redoSteps });
  }
}
