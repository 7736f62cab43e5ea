/** The verdict and its gaps in words, the same in the terminal, the browser and every export. */
import type { AnswerOf, Completeness, GateVerdict } from "@rolegraph/questions";
import { count, formatGap, formatSource, type Gap, groupBy, hidingGaps, joinWords } from "@rolegraph/rbac";

export const VERDICT_WORDS: Readonly<Record<GateVerdict, string>> = { pass: "Pass", fail: "Fail", unknown: "Unknown" };

/** With its place, its cause and the next step. */
export function describeGap(gap: Gap): string {
  const text = formatGap(gap);
  return [/[.?]$/.test(text) ? text : `${text}.`, gap.hint ?? []].flat().join(" ");
}

/** Gaps with one cause and next step, as the calls of one module, are told once, with the first few of their places. */
export function describeGaps(gaps: readonly Gap[]): string[] {
  const alike = groupBy(gaps, (gap) => describeGap({ ...gap, source: undefined }));
  return [...alike.values()].flatMap(([first, ...others]) => {
    const places = others.flatMap(({ source }) => (source ? formatSource(source) : []));
    return first ? describeGap(first) + (places.length > 0 ? ` The same at ${joinWords(places, 3)}.` : "") : [];
  });
}

/** The gaps that do not bear on the verdict, in one line. Empty if there are none. */
export function describeOtherGaps({ unchangedGaps = 0, closedGaps = 0 }: Completeness): string {
  return [
    unchangedGaps > 0 &&
      `${count(unchangedGaps, "gap is", "gaps are")} the same on both sides, and ${unchangedGaps === 1 ? "fails" : "fail"} nobody.`,
    closedGaps > 0 && `rolegraph.yaml closes ${count(closedGaps, "gap or path", "gaps and paths")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** What a reviewer can do about an unknown or a loosened rule. Empty if there is nothing. */
export function adviceOnGate({ approved, loosened, unread, invalid, verdict }: AnswerOf<"gate">): string {
  if (loosened.length + invalid.length === 0 && !unread.some(({ change }) => change)) return "";
  if (approved) return "A reviewer has approved these, so they do not fail the change.";
  return verdict === "pass"
    ? ""
    : "A reviewer who has read these lets them through with --approved, or with the action's label.";
}

/** For a result that passes, and still has something that a reviewer should see. */
export function hasRemarks({ items, unread, invalid, notes }: AnswerOf<"gate">): boolean {
  return (
    items.some(({ cause }) => cause !== "gain" && cause !== "loss") ||
    hidingGaps(unread).length + invalid.length + notes.length > 0
  );
}
