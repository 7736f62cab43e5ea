import { count, describeRule, noneRead } from "@rolegraph/rbac";
import type { AnswerOf, Coverage, HistoryEvent } from "@rolegraph/questions";
import { describeHistoryCause, describeHistoryMembers, longestGaps, UNREAD_ROLE } from "../history.ts";
import { type Line, tone } from "./lines.ts";

const RULES_SHOWN = 6;
const GAPS_SHOWN = 3;

function eventLines(event: HistoryEvent): Line[] {
  const { time, after, side, rules } = event;
  const [sign, colour] = side === "gained" ? (["+", "green"] as const) : (["-", "red"] as const);
  return [
    [
      tone("dim", `${time}  `),
      tone("bold", describeHistoryCause(event)),
      tone("yellow", after === undefined ? "" : `  (some time after ${after})`),
    ],
    `  ${describeHistoryMembers(event)}`,
    ...(rules.length === 0 ? [tone(colour, `  ${sign} ${UNREAD_ROLE}`)] : []),
    ...rules.slice(0, RULES_SHOWN).map((rule) => tone(colour, `  ${sign} ${describeRule(rule, 8)}`)),
    ...(rules.length > RULES_SHOWN ? [tone("dim", `    and ${count(rules.length - RULES_SHOWN, "more rule")}`)] : []),
  ];
}

function coverageLines({ from, to, gaps, gapCount, restarts }: Coverage): Line[] {
  const longest = longestGaps(gaps, GAPS_SHOWN);
  return [
    tone("dim", `Recorded from ${from} to ${to}.`),
    ...restarts.map((time) =>
      tone("yellow", `From ${time} on, the context pointed to another cluster. Nothing is compared across that time.`),
    ),
    ...(gapCount > 0
      ? [
          tone(
            "yellow",
            `Nothing was recorded in ${count(gapCount, "gap")}. What came and went within one is not here.${gapCount > GAPS_SHOWN ? " The longest:" : ""}`,
          ),
        ]
      : []),
    ...longest.map((gap) => tone("yellow", `  ${gap.from} to ${gap.to}`)),
  ];
}

export function timelineLines(answer: AnswerOf<"timeline">, isFiltered: boolean): Line[] {
  const none = isFiltered ? "No change matches the filter." : "Nobody gained or lost anything.";
  return [
    ...answer.items.toReversed().flatMap(eventLines),
    answer.items.length > 0 ? "" : noneRead(none, "change", answer.unread),
    ...coverageLines(answer),
  ];
}
