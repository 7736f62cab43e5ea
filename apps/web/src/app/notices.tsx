/** What must stay in view for as long as it is true: that answers are partial, or old. */
import type { AnswerOf } from "@rolegraph/questions";
import { count, formatGap, joinWords, unique } from "@rolegraph/rbac";
import type { ContextStatus } from "@rolegraph/sources";
import { useEffect, useState, type ReactNode } from "react";
import { SourceLink } from "../components/source-link.tsx";
import { useSource } from "../data/source.ts";
import { useAnswer } from "../data/use-answer.ts";
import { useAddress } from "../routing/address.ts";
import { Code } from "../ui/code.tsx";
import { TextLink } from "../ui/link.tsx";
import { Notice } from "../ui/states.tsx";

function ageOf(since: string, now: number): string {
  const seconds = Math.max(0, Math.round((now - Date.parse(since)) / 1000));
  if (seconds < 90) return count(seconds, "second");
  return seconds < 5400 ? count(Math.round(seconds / 60), "minute") : count(Math.round(seconds / 3600), "hour");
}

function Stale({ stale }: { stale: NonNullable<ContextStatus["stale"]> }): ReactNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = window.setInterval(() => setNow(Date.now()), 1000);
    return () => window.clearInterval(timer);
  }, []);
  return (
    <Notice tone="warning">
      <b>This data is {ageOf(stale.since, now)} old.</b> {stale.detail} Rolegraph keeps trying. {stale.hint}
    </Notice>
  );
}

function Partial({ summary }: { summary: AnswerOf<"summary"> }): ReactNode {
  const { gaps, mend } = summary;
  const errors = summary.problems.filter(({ severity }) => severity === "error");
  const unread = unique(gaps.map(({ resource }) => (resource === "discovery" ? "API groups" : resource)));
  return (
    <Notice tone="warning">
      <details>
        <summary>
          <b>Answers are partial.</b>{" "}
          {gaps.length > 0
            ? `Not all ${joinWords(unread, 4)} could be read. What depends on them is shown as unknown.`
            : `Part of the input was left out: ${count(errors.length, "error")}.`}
        </summary>
        <div className="stack notice-details" tabIndex={0}>
          <ul>
            {gaps.map((gap) => (
              <li key={`${gap.group}/${gap.resource}`}>{formatGap(gap)}.</li>
            ))}
            {errors.map(({ source, message }, index) => (
              <li key={index}>
                {source && <SourceLink source={source} />} {message}
              </li>
            ))}
          </ul>
          {mend && (
            <p>
              Bound to you with a ClusterRoleBinding, this ClusterRole lets Rolegraph read the rest. Until then,{" "}
              <code>--namespaces</code> names more namespaces to try.
            </p>
          )}
          {mend && <Code text={mend} label="the ClusterRole that mends it" />}
        </div>
      </details>
    </Notice>
  );
}

export function Notices(): ReactNode {
  const { status, blank, unchanged } = useSource();
  const { data: summary } = useAnswer("summary", {});
  const { screen } = useAddress();
  const editing = screen === "manifests";
  return (
    <div className="notices">
      {status?.stale && <Stale stale={status.stale} />}
      {summary?.slice !== undefined && (
        <Notice tone="warning">
          <b>This is a slice.</b> It holds only what {summary.slice} needs{summary.name && `, from ${summary.name}`}.
          Any other view of it is incomplete.
        </Notice>
      )}
      {summary?.partial &&
        (summary.slice === undefined || summary.gaps.length + summary.problemCount > 0) &&
        (!editing || summary.gaps.length > 0) && <Partial summary={summary} />}
      {unchanged && screen !== "changes" && (
        <Notice tone="warning">
          <b>This is the state after the proposed change.</b>{" "}
          <TextLink to={{ params: { after: undefined } }}>Show the state before</TextLink> or{" "}
          <TextLink to={{ screen: "changes" }}>see the change</TextLink>.
        </Notice>
      )}
      {blank && !editing && (
        <Notice>
          Nothing is pasted in this tab, so this shows only what lies under the manifests.{" "}
          <TextLink to={{ screen: "manifests" }}>Paste manifests</TextLink>. To send them to someone, use Share.
        </Notice>
      )}
    </div>
  );
}
