/** The verdict and its gaps in words, the same in the terminal, the browser and every export. */
import type { AnswerOf, Completeness, GateVerdict } from "@rolegraph/questions";
import { count, formatGap, formatSource, type Gap, groupBy, hidingGaps, joinWords } from "@rolegraph/rbac";

export const VERDICT_WORDS: Readonly<Record<GateVerdict, string>> = { pass: "Pass", fail: "Fail", unknown: "Unknown" };

const TOLD_ONE_BY_ONE = 12;

/** With its place, its cause and the next step. */
export function describeGap(gap: Gap): string {
  const text = formatGap(gap);
  return [/[.?]$/.test(text) ? text : `${text}.`, gap.hint ?? []].flat().join(" ");
}

/** A reason without the name of the object, block or chart that it is about. */
function causeOf({ reason, names = [] }: Gap): string {
  const rest = names[0]?.startsWith("object:") ? reason.replace(/^(Terraform's|\w+) \S+ /, "$1 ") : reason;
  return rest.replace(/\bthe chart [^,]+,/, "a chart,");
}

/** Gaps with one cause and next step, as the calls of one module. The largest group comes first. */
export function alikeGaps(gaps: readonly Gap[]): (readonly [Gap, ...Gap[]])[] {
  const groups = groupBy(gaps, (gap) => describeGap({ ...gap, reason: causeOf(gap), source: undefined }));
  return [...groups.values()].sort((a, b) => b.length - a.length) as [Gap, ...Gap[]][];
}

/** Where there are many, those that are alike are told once, with the first few of their places. */
export function describeGaps(gaps: readonly Gap[]): string[] {
  const groups =
    gaps.length > TOLD_ONE_BY_ONE
      ? alikeGaps(gaps)
      : [...groupBy(gaps, (gap) => describeGap({ ...gap, source: undefined })).values()];
  return groups.flatMap(([first, ...others]) => {
    const places = others.flatMap(({ source }) => (source ? formatSource(source) : []));
    const words = others.every(({ reason }) => reason === first?.reason) ? "The same" : "Others like it are";
    return first ? describeGap(first) + (places.length > 0 ? ` ${words} at ${joinWords(places, 3)}.` : "") : [];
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

/** Leads to the violations of the checks that a change loosens. Empty if there are none. */
export function leadToEarlierChecks(earlier: AnswerOf<"diff-checks"> | undefined): string[] {
  return earlier?.checks.some(({ added }) => added > 0)
    ? ["Without that loosening, the change would break these checks:"]
    : [];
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
