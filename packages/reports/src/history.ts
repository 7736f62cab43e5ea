/** A history's changes in words, the same in the terminal and the browser. */
import { compareText, count, formatRef, formatRule, joinWords, partialWarning, type PolicyRule } from "@rolegraph/rbac";
import type { AnswerOf, HistoryCause, HistoryEvent, HistoryItem, Period } from "@rolegraph/questions";
import type { Table } from "./tables.ts";

/** To follow the object's name: "to edit was created by ann with helm". */
export function describeWrite({ role, change, user, manager }: HistoryCause): string {
  return [role && `to ${role}`, `was ${change}`, user && `by ${user}`, manager && `with ${manager}`]
    .filter(Boolean)
    .join(" ");
}

export function describeHistoryCause(cause: HistoryCause): string {
  return `${formatRef(cause.object)} ${describeWrite(cause)}`;
}

export function describeHistoryMembers({ members, memberCount, side }: HistoryEvent): string {
  const named = members
    .slice(0, 3)
    .map(
      ({ subject, namespace }) =>
        `${formatRef(subject)} ${namespace === undefined ? "cluster-wide" : `in ${namespace}`}`,
    );
  return `${joinWords(memberCount > named.length ? [...named, count(memberCount - named.length, "more", "more")] : named)} ${side}`;
}

type Read = Pick<AnswerOf<"timeline">, "gaps" | "partial" | "unread">;

export const UNREAD_ROLE = "a role whose rules were not read";

function rules(list: readonly PolicyRule[], isUnread: boolean): string {
  return isUnread ? UNREAD_ROLE : list.map(formatRule).join("; ");
}

/** A row for each subject and scope. */
export function historyTable({ items, ...read }: Read & { items: readonly HistoryItem[] }): Table {
  const rows = items.map(
    ({ time, after = "", subject, namespace = "cluster-wide", gained, lost, unreadRole, causes }) => [
      time,
      after,
      formatRef(subject),
      namespace,
      rules(gained, unreadRole === "gained"),
      rules(lost, unreadRole === "lost"),
      causes.map(describeHistoryCause).join("; "),
    ],
  );
  return withGaps(rows, read);
}

/** The same columns from the timeline, which names the first few subjects of a change and counts the others. */
export function timelineTable({ items, ...read }: Read & Pick<AnswerOf<"timeline">, "items">): Table {
  const rows = items.flatMap((event) => {
    const { time, after = "", side, members, memberCount } = event;
    const named = members.map(({ subject, namespace = "cluster-wide" }) => [formatRef(subject), namespace]);
    const others =
      memberCount > members.length ? [[`${memberCount - members.length} more, which rolegraph history lists`, ""]] : [];
    const told = rules(event.rules, event.rules.length === 0);
    const sides = side === "gained" ? [told, ""] : ["", told];
    return [...named, ...others].map((who) => [time, after, ...who, ...sides, describeHistoryCause(event)]);
  });
  return withGaps(rows, read);
}

/** The gaps are rows too, so that they stay with the file. */
function withGaps(rows: readonly string[][], { gaps, ...read }: Read): Table {
  const unrecorded = gaps.map(({ from, to }) => [to, from, "", "", "", "", "Nothing was recorded in this time"]);
  const warning = partialWarning(read);
  return {
    header: ["Time", "Some time after", "Subject", "Namespace", "Gained", "Lost", "Cause"],
    rows: [
      ...[...unrecorded, ...rows].sort(([a = ""], [b = ""]) => compareText(a, b)),
      ...(warning ? [[warning, "", "", "", "", "", ""]] : []),
    ],
  };
}

/** The longest first. */
export function longestGaps(gaps: readonly Period[], howMany: number): Period[] {
  const lengthOf = ({ from, to }: Period): number => Date.parse(to) - Date.parse(from);
  return gaps.toSorted((a, b) => lengthOf(b) - lengthOf(a)).slice(0, howMany);
}
