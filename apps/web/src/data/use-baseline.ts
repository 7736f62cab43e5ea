import { navigate, useParam } from "../routing/address.ts";
import { useStore } from "../routing/store.ts";
import { baselineDraft } from "./drafts.ts";
import { type AnswerSource, useLocalSource, useSource } from "./source.ts";

export const BASELINE_FILE = "rolegraph-baseline.json";

interface InForce {
  /** The text of the link's baseline, else of this tab's. */
  readonly baseline: string | undefined;
  /** A baseline names people and reasons, so questions that take one are answered in this tab. */
  readonly source: AnswerSource;
}

export function useBaseline(): InForce {
  const [own, shared] = [useStore(baselineDraft).files[0]?.text, useParam("baseline")];
  const [source, local] = [useSource(), useLocalSource()];
  const baseline = shared ?? own;
  return { baseline, source: baseline === undefined ? source : local };
}

/** Makes the text this tab's baseline. `label` completes "Undo the …". */
export function keepBaseline(
  text: string | undefined,
  label: string,
  name = baselineDraft.get().files[0]?.name ?? BASELINE_FILE,
): void {
  baselineDraft.setFiles(text === undefined ? [] : [{ name, text }], label);
  navigate({ params: { baseline: undefined } }, "replace");
}
