/** Helm says which template a document came from, but not which line. The text that the two share tells. */
import { diffArrays } from "diff";

/** Beyond this many differing lines, a document points to the start of its template. */
const MAX_EDITS = 600;

/** A line of a template stands for any that begins with its text before the first action. */
function couldGive(template: string, rendered: string): boolean {
  const action = template.indexOf("{{");
  return action < 0 ? template === rendered : action > 1 && rendered.startsWith(template.slice(0, action));
}

function align(
  template: readonly string[],
  start: number,
  rendered: readonly string[],
): { lines: number[]; score: number } {
  const lines: number[] = [];
  let [at, score] = [0, 0];
  for (const { added, removed, count: length } of diffArrays([...template], [...rendered], {
    comparator: couldGive,
    maxEditLength: MAX_EDITS,
  }) ?? []) {
    // What the template lacks was written by the actions just before.
    if (added) lines.push(...Array<number>(length).fill(start + Math.max(0, at - 1)));
    else if (!removed) lines.push(...Array.from({ length }, (_, index) => start + at + index));
    if (!added) at += length;
    if (!added && !removed) score += length;
  }
  return { lines, score };
}

/** For each line of one rendered document, the line of the template that most likely wrote it. */
export function templateLinesOf(template: string, document: string): number[] {
  const trimmed = (text: string): string[] => text.split("\n").map((line) => line.trim());
  const [source, rendered] = [trimmed(template), trimmed(document)];
  const starts = [0, ...source.flatMap((line, index) => (line === "---" ? index + 1 : []))];
  // Documents share their first lines, so each of the template's is tried by itself.
  const readings = starts.map((start, index) => align(source.slice(start, starts[index + 1]), start + 1, rendered));
  return readings.reduce((best, each) => (each.score > best.score ? each : best)).lines;
}
