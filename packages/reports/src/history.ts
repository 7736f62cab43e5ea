/** A history's changes in words, the same in the terminal and the browser. */
import {
  compareText,
  count,
  formatRef,
  formatRule,
  type Gap,
  joinWords,
  partialWarning,
  type PolicyRule,
} from "@rolegraph/rbac";
import type { Coverage, HistoryCause, HistoryEvent, HistoryItem, Period } from "@rolegraph/sources";
import type { Table } from "./tables.ts";

export function describeAuthor({ user, manager }: HistoryCause): string {
  return [user && `by ${user}`, manager && `with ${manager}`].filter(Boolean).join(" ");
}

export function describeHistoryCause(cause: HistoryCause): string {
  return `${formatRef(cause.object)} was ${cause.change} ${describeAuthor(cause)}`.trimEnd();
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

/** The gaps are rows too, so that they stay with the file. */
export function historyTable({
  items,
  gaps,
  ...read
}: Coverage & { items: readonly HistoryItem[]; partial: boolean; unread: readonly Gap[] }): Table {
  const rules = (list: readonly PolicyRule[]): string => list.map(formatRule).join("; ");
  const rows = items.map(({ time, after = "", subject, namespace = "cluster-wide", gained, lost, causes }) => [
    time,
    after,
    formatRef(subject),
    namespace,
    rules(gained),
    rules(lost),
    causes.map(describeHistoryCause).join("; "),
  ]);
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
