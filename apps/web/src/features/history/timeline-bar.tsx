import { count } from "@rolegraph/rbac";
import { describeHistoryCause } from "@rolegraph/reports";
import type { AnswerOf } from "@rolegraph/questions";
import type { MouseEvent, ReactNode } from "react";
import { navigate } from "../../routing/address.ts";
import { localTime } from "../../ui/time.tsx";
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
const AXIS = [0, 0.25, 0.5, 0.75, 1];

/** Recorded time, its gaps and the listed changes. The list below tells the same in words. */
export function TimelineBar({
  timeline: { from, to, gaps, restarts, items },
  chosen,
}: {
  timeline: AnswerOf<"timeline">;
  chosen: readonly (string | undefined)[];
}): ReactNode {
  const [start, end] = [Date.parse(from), Math.max(Date.parse(to), Date.parse(from) + 1)];
  const place = (time: string): number =>
    Math.max(0, Math.min(100, (100 * (Date.parse(time) - start)) / (end - start)));
  const [first, second] = chosen.flatMap((time) =>
    time === undefined || Number.isNaN(Date.parse(time)) ? [] : place(time),
  );
  const pick = ({ clientX, currentTarget }: MouseEvent<HTMLElement>): void => {
    const { left, width } = currentTarget.getBoundingClientRect();
    const time = new Date(start + ((end - start) * (clientX - left)) / width).toISOString();
    navigate(
      { params: first !== undefined && second === undefined ? { to: time } : { from: time, to: undefined } },
      "replace",
    );
  };
  return (
    <div
      className="timeline"
      role="img"
      aria-label={`Recorded from ${localTime(from)} to ${localTime(to)}, with ${count(gaps.length, "gap")}`}
    >
      <div className="track" onClick={pick} title="Choose a moment, and then a second one">
        {gaps.map((gap) => (
          <span
            key={gap.from}
            className="gap"
            style={{ left: `${place(gap.from)}%`, width: `${place(gap.to) - place(gap.from)}%` }}
            title={`Nothing was recorded from ${localTime(gap.from)} to ${localTime(gap.to)}`}
          />
        ))}
        {first !== undefined && (
          <span
            className="chosen"
            style={{ left: `${Math.min(first, second ?? first)}%`, width: `${Math.abs((second ?? first) - first)}%` }}
          />
        )}
        {restarts.map((time) => (
          <span
            key={time}
            className="restart"
            style={{ left: `${place(time)}%` }}
            title="Another cluster from here on"
          />
        ))}
        {items.map((event, index) => (
          <span
            key={index}
            className={`tick ${event.side}`}
            style={{ left: `${place(event.time)}%` }}
            title={`${localTime(event.time)}: ${describeHistoryCause(event)}`}
          />
        ))}
      </div>
      <div className="axis">
        {AXIS.map((part) => (
          <span key={part}>{DAY.format(start + (end - start) * part)}</span>
        ))}
      </div>
    </div>
  );
}
