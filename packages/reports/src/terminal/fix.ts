import type { AnswerOf, ItemOf } from "@rolegraph/questions";
import { count, formatPlace, formatRef, groupBy, joinWords, noneRead, unique } from "@rolegraph/rbac";
import {
  describeClosed,
  describeNeed,
  describeReach,
  describeRefusals,
  notesOnPlan,
  REMAINING_TITLES,
} from "../fixes.ts";
import { type Line, section, tone } from "./lines.ts";

const REMAINING_SHOWN = 25;

function itemLines(item: ItemOf<"fix">, index: number): Line[] {
  const { id, title, objects, effect, caveats, skipped } = item;
  const places = unique(objects.flatMap(({ source }) => (source ? formatPlace(source) : [])));
  if (skipped) return [tone("dim", `${index + 1}. Skipped: ${title} [${id}]`), ""];
  return [
    [`${index + 1}. `, tone("bold", title), tone("dim", ` [${id}]`)],
    ...(places.length > 0 ? [tone("dim", `   ${joinWords(places, 3)}`)] : []),
    ...describeNeed(item).map((each) => `   ${each}`),
    ...[effect.sentence, ...describeRefusals(item)].map((each) => `   ${each}`),
    ...caveats.map((each) => tone("yellow", `   Check first: ${each}`)),
    "",
  ];
}

function remainingLines({ remaining: { items, total } }: AnswerOf<"fix">): Line[] {
  return [
    ...[...groupBy(items, ({ type }) => type)].flatMap(([type, own]) =>
      section(REMAINING_TITLES[type], [
        ...own
          .slice(0, REMAINING_SHOWN)
          .map((each): Line => [
            "  ",
            formatRef(each.subject),
            tone("dim", ` ${each.message} `),
            tone("yellow", describeReach(each)),
          ]),
        ...(own.length > REMAINING_SHOWN ? [tone("dim", `  and ${own.length - REMAINING_SHOWN} more`)] : []),
      ]),
    ),
    ...(total > items.length
      ? [tone("dim", `${count(total, "subject")} remain in all. rolegraph escalations lists them.`)]
      : []),
  ];
}

export function fixLines(answer: AnswerOf<"fix">): Line[] {
  const { items, closes, unread } = answer;
  const made = items.filter(({ skipped }) => !skipped).length;
  const notes = notesOnPlan(answer);
  return [
    ...items.flatMap(itemLines),
    ...(items.length === 0
      ? [noneRead("There is no edit to make.", "edit to make", unread)]
      : [
          tone("bold", `After ${made === 1 ? "this edit" : `these ${made} edits`}`),
          ...describeClosed(closes).map((each) => tone("green", `  ${each}`)),
        ]),
    ...remainingLines(answer),
    ...(notes.length > 0 ? ["", ...notes.map((each) => tone("dim", each))] : []),
  ];
}
