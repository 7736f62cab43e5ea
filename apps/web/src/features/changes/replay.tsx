import { type Break, periodOf } from "@rolegraph/audit";
import { count, formatRequest, formatRoute, type Gap, joinWords, namespaceOf, subjectOfUser } from "@rolegraph/rbac";
import { describeGap, verdictOfReplay } from "@rolegraph/reports";
import type { ReactNode } from "react";
import { Answered } from "../../components/answered.tsx";
import { forgetUsage, useUsage } from "../../data/usage.ts";
import { useAnswer } from "../../data/use-answer.ts";
import { toSubject } from "../../routing/destinations.ts";
import { TextButton } from "../../ui/controls.tsx";
import { Folded } from "../../ui/folded.tsx";
import { Ref } from "../../ui/ref.tsx";
import { Loading, Notice, Warnings } from "../../ui/states.tsx";

const FIRST_SHOWN = 8;

function BreakRow({ item: { user, request, names, count: times, through } }: { item: Break }): ReactNode {
  const subject = subjectOfUser(user);
  return (
    <li>
      <span>
        <Ref to={subject} target={toSubject(subject, namespaceOf(request) ?? "")} />{" "}
        <span className="badge error">{count(times, "time")}</span>
      </span>
      <span className="stack" style={{ gap: 0 }}>
        <span>
          {formatRequest(request)}
          {names && names.length > 0 && <span className="muted">, such as {joinWords(names.slice(0, 2))}</span>}
        </span>
        <span className="muted small">Was allowed by {joinWords(through.map(formatRoute), 2)}</span>
      </span>
    </li>
  );
}

/** The logged requests that the change would refuse, once a log has been read. */
export function ReplayedLog({ unread }: { unread: readonly Gap[] }): ReactNode {
  const { usage, progress, error } = useUsage();
  const query = useAnswer("replay", usage && {}, undefined, usage);
  if (error !== undefined) return <Notice tone="error">{error}</Notice>;
  if (progress !== undefined) return <Loading what="Reading the log" fraction={progress} onCancel={forgetUsage} />;
  if (!usage) return null;
  return (
    <Answered query={query} what="Replaying the log">
      {(replayed) => (
        <section className="stack tight" aria-label="What would break">
          <Notice
            tone={
              replayed.breaks.length > 0 ? "error" : unread.length + replayed.doubts.length > 0 ? "warning" : "note"
            }
          >
            <b role="status">{verdictOfReplay(replayed, unread)}</b> {periodOf(replayed.log)}{" "}
            <TextButton onClick={forgetUsage}>Forget the log</TextButton>
          </Notice>
          <Warnings texts={replayed.unread.filter(({ type }) => type === "audit-log").map(describeGap)} />
          {replayed.breaks.length > 0 && (
            <ul className="card members" aria-label="Requests that would be refused">
              <Folded first={FIRST_SHOWN} inList>
                {replayed.breaks.map((item, index) => (
                  <BreakRow key={index} item={item} />
                ))}
              </Folded>
            </ul>
          )}
        </section>
      )}
    </Answered>
  );
}
