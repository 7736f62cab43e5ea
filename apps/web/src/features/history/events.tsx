import { compareText, count } from "@rolegraph/rbac";
import { describeWrite, longestGaps, UNREAD_ROLE } from "@rolegraph/reports";
import type { AnswerOf, HistoryEvent } from "@rolegraph/questions";
import { GitCompareArrows, History, Minus, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Destination } from "../../routing/address.ts";
import { toObject, toSubject, withParams } from "../../routing/destinations.ts";
import { Link } from "../../ui/link.tsx";
import { Ref } from "../../ui/ref.tsx";
import { RuleList } from "../../ui/rule-list.tsx";
import { localTime, Time } from "../../ui/time.tsx";

const RULES_SHOWN = 3;

/** A view as it was at that time. */
export function asOf(at: string, view: Destination): Destination {
  return withParams(view, {
    at,
    versusAt: undefined,
    change: undefined,
    versus: undefined,
    versusContext: undefined,
    versusCluster: undefined,
  });
}

export function comparing(from: string, to: string): Destination {
  return withParams(asOf(from, { screen: "changes" }), { versusAt: to });
}

function EventRow({ event }: { event: HistoryEvent }): ReactNode {
  const { time, after, previous, object, change, side, rules, members, memberCount } = event;
  const [isOpen, setOpen] = useState(false);
  const Icon = side === "gained" ? Plus : Minus;
  // What was lost, or deleted, is seen only in the state before.
  const then = side === "gained" ? time : previous;
  return (
    <li className="event">
      <span className="small">
        <Time at={time} />
        {after !== undefined && (
          <span className="muted">
            <br />
            or earlier, in the gap
          </span>
        )}
      </span>
      <span className={`mark ${side === "gained" ? "good" : "error"}`}>
        <Icon size={12} role="img" aria-label={side} />
      </span>
      <div className="stack tight">
        <div className="row wrap">
          <span className="muted">{object.kind}</span>
          <Ref
            to={object}
            target={asOf(
              change === "deleted" ? previous : time,
              toObject(object).screen ? toObject(object) : withParams({ screen: "overview" }, toObject(object).params),
            )}
          />
          <span className="muted">{describeWrite(event)}</span>
          <span className="grow" />
          <Link
            className="button quiet why"
            to={asOf(time, { screen: "overview" })}
            aria-label={`Open ${localTime(time)}`}
          >
            <History size={13} aria-hidden /> Open
          </Link>
          <Link
            className="button quiet why"
            to={comparing(previous, time)}
            aria-label={`Compare before and after ${localTime(time)}`}
          >
            <GitCompareArrows size={13} aria-hidden /> Compare
          </Link>
        </div>
        <div className="row wrap small">
          {members.map(({ subject, namespace }, index) => (
            <span key={index}>
              <Ref to={subject} target={asOf(then, toSubject(subject, namespace ?? ""))} />{" "}
              <span className="muted">{namespace === undefined ? "cluster-wide" : `in ${namespace}`}</span>
            </span>
          ))}
          {memberCount > members.length && (
            <span className="muted">and {count(memberCount - members.length, "more", "more")}</span>
          )}
          <span>
            {side} {rules.length === 0 && UNREAD_ROLE}
          </span>
          {rules.length > RULES_SHOWN && (
            <button className="link" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
              {count(rules.length, "rule")}
            </button>
          )}
        </div>
        {rules.length > 0 && (isOpen || rules.length <= RULES_SHOWN) && (
          <div className="card clipped">
            <RuleList rules={rules} mark={side} />
          </div>
        )}
      </div>
    </li>
  );
}

const LONGEST_GAPS_LISTED = 5;

/** The events, the latest first, with the gaps and restarts that lie among them. */
export function Events({
  timeline: { items, gaps, restarts, earlier },
}: {
  timeline: AnswerOf<"timeline">;
}): ReactNode {
  const longest = new Set(longestGaps(gaps, LONGEST_GAPS_LISTED));
  const told = gaps.filter((gap) => longest.has(gap) || items.some(({ after }) => after === gap.from));
  const remark = (time: string, text: ReactNode): [string, ReactNode] => [
    time,
    <li key={`remark ${time}`} className="event-remark">
      {text}
    </li>,
  ];
  const rows = [
    ...items.map((event, index): [string, ReactNode] => [
      event.time,
      <EventRow key={`${event.time} ${index}`} event={event} />,
    ]),
    ...restarts.map((time) =>
      remark(
        time,
        <>
          From <Time at={time} /> on, the context pointed to another cluster. Nothing is compared across that time.
        </>,
      ),
    ),
    ...told.map(({ from, to }) =>
      remark(
        from,
        <>
          Nothing was recorded from <Time at={from} /> to <Time at={to} />.
        </>,
      ),
    ),
  ];
  const shown = rows.filter(([time]) => time >= (earlier ?? "")).sort(([a], [b]) => compareText(b, a));
  return <ol aria-label="Changes over time">{shown.map(([, row]) => row)}</ol>;
}
