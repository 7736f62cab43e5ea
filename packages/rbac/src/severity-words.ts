import { SEVERITIES, type Severity } from "./model.ts";

const SEVERITY_WORDS: ReadonlyMap<string, Severity> = new Map([
  ...SEVERITIES.flatMap((each) => [[each, each] as const, [`${each}s`, each] as const]),
  ["high", "error"],
  ["medium", "warning"],
  ["low", "note"],
]);

/** A severity by its own name, or by the word that the screens show for it. */
export function severityCalled(word: string): Severity | undefined {
  return SEVERITY_WORDS.get(word.toLowerCase());
}
