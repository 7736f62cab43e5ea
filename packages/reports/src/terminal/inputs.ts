import type { AnswerOf } from "@rolegraph/questions";
import { count, hidingGaps, unique } from "@rolegraph/rbac";
import { alikeGaps } from "../verdict.ts";
import { type Line, table, tone } from "./lines.ts";

/** Beyond this many, the paths that were read or ignored are only counted, and those with one cause are folded. */
const LISTED_IN_FULL = 40;

const STEPS_SHOWN = 12;

const TONES = { read: "green", unread: "yellow", ignored: "dim" } as const;

function foldedRows({ unread }: AnswerOf<"inputs">): (string | ReturnType<typeof tone>)[][] {
  return alikeGaps(hidingGaps(unread)).map(([{ source, reason }, ...others]) => [
    tone(TONES.unread, "unread"),
    source?.file ?? "",
    tone("dim", reason + (others.length > 0 ? ` (and ${count(others.length, "more", "more")} like it)` : "")),
  ]);
}

export function inputLines(answer: AnswerOf<"inputs">, isWide: boolean): Line[] {
  const { items, counts, unread } = answer;
  const isFolded = !isWide && items.length > LISTED_IN_FULL;
  const rows = isFolded
    ? foldedRows(answer)
    : items.map(({ path, state, reason = "" }) => [tone(TONES[state], state), path, tone("dim", reason)]);
  const steps = unique(hidingGaps(unread).flatMap(({ hint }) => hint ?? []));
  const totals = `${counts.read} read, ${counts.unread} not read, ${counts.ignored} ignored`;
  return [
    ...(rows.length > 0 ? table(["STATE", "PATH", "REASON"], rows) : []),
    [tone("bold", totals), isFolded ? "; -o wide lists all" : ""],
    ...(steps.length > 0
      ? ["", tone("bold", "Next steps"), ...steps.slice(0, STEPS_SHOWN).map((step) => `  ${step}`)]
      : []),
  ];
}
