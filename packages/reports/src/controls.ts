/** The CIS controls, in a terminal and as a table. */
import type { AnswerOf, ItemOf } from "@rolegraph/questions";
import { count, formatRef, joinWords } from "@rolegraph/rbac";
import type { Table } from "./tables.ts";
import { type Line, tone } from "./terminal/lines.ts";

type Control = ItemOf<"controls">;

const STATUSES = { pass: ["Pass", "green"], fail: ["Fail", "red"], manual: ["Needs a person", "yellow"] } as const;

function holdersOf({ holders, holderCount }: Control, most: number): string {
  const names = holders.slice(0, most).map(formatRef);
  return joinWords(holderCount > names.length ? [...names, `${holderCount - names.length} more`] : names, Infinity);
}

function acceptancesOf({ acceptances }: Control): string[] {
  return acceptances.map(({ id, reason, owner, expires }) =>
    [`${id}: ${reason ?? "no reason is given"}`, owner && `owner ${owner}`, expires && `until ${expires}`]
      .filter(Boolean)
      .join(", "),
  );
}

export function controlsTable({ items }: AnswerOf<"controls">): Table {
  return {
    header: ["Control", "Title", "Status", "Holders", "Accepted", "For a person"],
    rows: items.map((each) => [
      each.control,
      each.title,
      STATUSES[each.status][0],
      holdersOf(each, Infinity),
      acceptancesOf(each).join("; "),
      each.task ?? "",
    ]),
  };
}

export function controlLines({ items }: AnswerOf<"controls">): Line[] {
  const total = (status: Control["status"]): number => items.filter((each) => each.status === status).length;
  return [
    ...items.flatMap((each): Line[] => {
      const [word, colour] = STATUSES[each.status];
      const details = [
        each.task,
        holdersOf(each, 4),
        each.acceptances.length > 0 && `The baseline accepts ${count(each.acceptances.length, "result")}.`,
      ];
      return [
        [each.control.padEnd(8), tone(colour, word.padEnd(16)), each.title],
        ...details.flatMap((text) => (text ? tone("dim", `${" ".repeat(24)}${text}`) : [])),
      ];
    }),
    "",
    `${total("pass")} pass, ${total("fail")} fail, and ${total("manual")} need a person. Administrators have every permission, and count under 5.1.1 alone.`,
  ];
}
