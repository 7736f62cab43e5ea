/** Differences between the values of a draft, small enough to keep a thousand of. */
import type { FileDraft } from "./file-draft.ts";

/** The range of the old text that `insert` replaces. */
export interface Splice {
  readonly from: number;
  readonly to: number;
  readonly insert: string;
}

/** What turns one value of a draft into another. */
export interface Step {
  /** What the user did, such as "typing". */
  readonly label: string;
  readonly settings: object;
  /** Each file of the other value, as a change to its namesake in this one, or to nothing. */
  readonly files: readonly { readonly name: string; readonly splice?: Splice }[];
}

/** The smallest splice that turns one text into another. */
export function spliceBetween(old: string, next: string): Splice {
  let [from, back] = [0, 0];
  const shorter = Math.min(old.length, next.length);
  while (from < shorter && old[from] === next[from]) from++;
  while (back < shorter - from && old[old.length - 1 - back] === next[next.length - 1 - back]) back++;
  return { from, to: old.length - back, insert: next.slice(from, next.length - back) };
}

function textsOf({ files }: FileDraft): Map<string, string> {
  return new Map(files.map(({ name, text }) => [name, text]));
}

export function stepBetween(from: FileDraft, { files, ...settings }: FileDraft, label: string): Step {
  const texts = textsOf(from);
  // Cloned, since a slice of a string keeps the whole string in memory.
  const changes = files.map(({ name, text }) =>
    texts.get(name) === text ? { name } : { name, splice: structuredClone(spliceBetween(texts.get(name) ?? "", text)) },
  );
  return { label, settings, files: changes };
}

export function afterStep<Value extends FileDraft>(value: Value, step: Step): Value {
  const texts = textsOf(value);
  const files = step.files.map(({ name, splice }) => {
    const text = texts.get(name) ?? "";
    return { name, text: splice ? text.slice(0, splice.from) + splice.insert + text.slice(splice.to) : text };
  });
  return { ...value, ...step.settings, files };
}
