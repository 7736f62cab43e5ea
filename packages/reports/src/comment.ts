/** The parts of a comment on a pull request. */
import type { Completeness, GateVerdict } from "@rolegraph/questions";
import { count, formatRef, formatPlace, hidingGaps, type ObjectRef, type SourceLocation } from "@rolegraph/rbac";
import { markdownCode, markdownText } from "./tables.ts";
import { describeGaps, VERDICT_WORDS } from "./verdict.ts";

/** GitHub takes 65,536 characters, and a tool that posts the comment may add a few. Bytes are counted, which is on the safe side. */
const MAX_BYTES = 64_000;
const MAX_ITEM_CHARS = 1500;
const CUT_NOTE = "**The rest does not fit a comment.** The command's `-o json` has all.";

export const code = (ref: ObjectRef): string => markdownCode(formatRef(ref));

export function placeOf(source: SourceLocation | undefined): string {
  return source ? ` (${markdownCode(formatPlace(source))})` : "";
}

/** A sentence of ours that may hold a very long name or list. */
export function sentence(text: string): string {
  return markdownText(text.length > MAX_ITEM_CHARS ? `${text.slice(0, MAX_ITEM_CHARS)}…` : text);
}

/** `total` counts the items that were not given too. */
export function list(items: readonly string[], total = items.length): string[] {
  const more = total > items.length ? [`and ${count(total - items.length, "more", "more")}`] : [];
  return total === 0 ? [] : [[...items, ...more].map((item) => `- ${item}`).join("\n")];
}

export interface Section {
  /** A section with a summary is folded. */
  readonly summary?: string;
  readonly blocks: readonly string[];
}

/** The sections in order, as far as they fit, and then `footer` in any case. */
export function comment(sections: readonly Section[], footer?: string): string {
  const sizeOf = (text = ""): number => new TextEncoder().encode(text).length + 2;
  let room = MAX_BYTES - sizeOf(footer) - sizeOf(CUT_NOTE);
  let isCut = false as boolean;
  const parts = sections.flatMap(({ summary, blocks }) => {
    const [open, close] =
      summary === undefined ? [[], []] : [[`<details><summary>${summary}</summary>`], ["</details>"]];
    room -= sizeOf([...open, ...close].join("\n\n"));
    const fitting = blocks.filter((block) => {
      const fits = sizeOf(block) <= room;
      if (fits) room -= sizeOf(block);
      isCut ||= !fits;
      return fits;
    });
    return fitting.length > 0 ? [...open, ...fitting, ...close] : [];
  });
  return `${[...parts, ...(isCut ? [CUT_NOTE] : []), ...(footer ? [footer] : [])].join("\n\n")}\n`;
}

const ICONS: Readonly<Record<GateVerdict, string>> = { pass: "✅", fail: "❌", unknown: "❔" };

/** Only a pass gets a tick, and not one that `hasRemarks`. */
export function heading(verdict: GateVerdict, text: string, hasRemarks = false): string {
  return `### ${verdict === "pass" && hasRemarks ? "⚠️" : ICONS[verdict]} RBAC: ${VERDICT_WORDS[verdict].toLowerCase()}. ${text}`;
}

export function titled(title: string, blocks: readonly string[]): Section {
  return { blocks: blocks.map((block, index) => (index === 0 ? `#### ${title}\n\n${block}` : block)) };
}

const GAPS_SHOWN = 15;

export function gapItems({ unread }: Completeness): string[] {
  const gaps = describeGaps(hidingGaps(unread));
  return list(
    gaps.slice(0, GAPS_SHOWN).map((gap) => sentence(gap)),
    gaps.length,
  );
}
