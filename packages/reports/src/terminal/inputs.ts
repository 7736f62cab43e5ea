import type { AnswerOf } from "@rolegraph/questions";
import { hidingGaps, unique } from "@rolegraph/rbac";
import { type Line, table, tone } from "./lines.ts";

/** Beyond this many, the paths that were read or ignored are only counted. */
const LISTED_IN_FULL = 40;

const STEPS_SHOWN = 12;

const TONES = { read: "green", unread: "yellow", ignored: "dim" } as const;

export function inputLines({ items, counts, unread }: AnswerOf<"inputs">, isWide: boolean): Line[] {
  const shown = isWide || items.length <= LISTED_IN_FULL ? items : items.filter(({ state }) => state === "unread");
  const rows = shown.map(({ path, state, reason = "" }) => [tone(TONES[state], state), path, tone("dim", reason)]);
  const steps = unique(hidingGaps(unread).flatMap(({ hint }) => hint ?? []));
  const totals = `${counts.read} read, ${counts.unread} not read, ${counts.ignored} ignored`;
  return [
    ...(rows.length > 0 ? table(["STATE", "PATH", "REASON"], rows) : []),
    [tone("bold", totals), shown.length < items.length ? "; -o wide lists all" : ""],
    ...(steps.length > 0
      ? ["", tone("bold", "Next steps"), ...steps.slice(0, STEPS_SHOWN).map((step) => `  ${step}`)]
      : []),
  ];
}
