import { RequestFields } from "../../components/request-fields.tsx";
import { Unread } from "../../ui/unread.tsx";
import { compareText, splitResource } from "@rolegraph/rbac";
import type { AnswerOf } from "@rolegraph/questions";
import { useQuery } from "@tanstack/react-query";
import { CircleCheck, GitCompareArrows, History } from "lucide-react";
import type { ReactNode } from "react";
import { Answered } from "../../components/answered.tsx";
import { ExportMenu, tableFormats } from "../../components/export-menu.tsx";
import { NamespaceFilter } from "../../components/namespace-filter.tsx";
import { SubjectField } from "../../components/subject-field.tsx";
import { contextUrl } from "../../data/http.ts";
import { getJson } from "../../data/request.ts";
import { useSource } from "../../data/source.ts";
import { useSettled } from "../../data/use-settled.ts";
import { navigate, useParam, useParams } from "../../routing/address.ts";
import { ButtonLink, TextLink } from "../../ui/link.tsx";
import { ScreenHeading } from "../../ui/screen-heading.tsx";
import { Empty, Nothing } from "../../ui/states.tsx";
import { asOf, comparing, Events } from "./events.tsx";
import { TimelineBar } from "./timeline-bar.tsx";
import { wholeTable } from "./whole-table.ts";

import "./history.css";

/** A busy cluster changes all the time, and the list should not jump with each change. */
const SETTLE_MS = 1500;

/** As a field for a local date and time spells it. */
function asLocalValue(time: string | undefined): string {
  const date = new Date(time ?? NaN);
  return Number.isNaN(date.getTime())
    ? ""
    : new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

function MomentField({ label, param }: { label: string; param: "from" | "to" }): ReactNode {
  const commit = (value: string): void =>
    navigate({ params: { [param]: value === "" ? undefined : new Date(value).toISOString() } }, "replace");
  const value = asLocalValue(useParam(param));
  return (
    <label className="row">
      <span className="muted small">{label}</span>
      <input
        className="input"
        type="datetime-local"
        step={1}
        max="9999-12-31T23:59"
        value={value}
        onChange={({ target }) => commit(target.value)}
      />
    </label>
  );
}

function Moments({ timeline }: { timeline: AnswerOf<"timeline"> }): ReactNode {
  const { from, to } = useParams();
  const [first, second] = [from, to].filter((time) => time !== undefined).sort(compareText);
  return (
    <div className="moments stack">
      <TimelineBar timeline={timeline} chosen={[from, to]} />
      <div className="row wrap">
        <MomentField label="Moment" param="from" />
        {from !== undefined && (
          <ButtonLink to={asOf(from, { screen: "overview" })}>
            <History size={13} aria-hidden /> Open it
          </ButtonLink>
        )}
        <MomentField label="Second moment" param="to" />
        {first !== undefined && (
          <ButtonLink to={comparing(first, second ?? timeline.to)}>
            <GitCompareArrows size={13} aria-hidden />{" "}
            {second === undefined ? "Compare with the latest" : "Compare the two"}
          </ButtonLink>
        )}
        <span className="grow" />
        <span className="legend muted small">
          <i className="gained" /> Gain <i className="lost" /> Loss <i className="gap" /> Not recorded
        </span>
      </div>
    </div>
  );
}

function Recorded({ context }: { context: string }): ReactNode {
  const { user, group, namespace, verb, resource, until } = useParams();
  const revision = useSettled(useSource().status?.revision, SETTLE_MS);
  const filters = {
    user,
    group,
    namespace,
    verb,
    until,
    ...(resource && (resource.startsWith("/") ? { resource } : splitResource(resource))),
  };
  const query = useQuery<AnswerOf<"timeline">>({
    queryKey: ["timeline", context, filters, revision],
    queryFn: ({ signal }) => getJson<AnswerOf<"timeline">>(contextUrl(context, "timeline", filters), signal),
    placeholderData: (previous, last) =>
      JSON.stringify(last?.queryKey[2]) === JSON.stringify(filters) ? previous : undefined,
  });
  const isFiltered = (user ?? group[0] ?? namespace ?? verb ?? resource) !== undefined;
  return (
    <>
      <div className="toolbar">
        <SubjectField label="Subject" placeholder="Anyone" resets={{ until: undefined }} />
        <div className="inline-field row wrap">
          <RequestFields
            value={{ verb, resource }}
            any="Any"
            onChange={(request) => navigate({ params: { ...request, until: undefined } })}
          />
        </div>
        <NamespaceFilter />
        <span className="grow" />
        <ExportMenu name="history" formats={tableFormats("Changes", () => wholeTable(context, filters))} />
      </div>
      <Answered query={query}>
        {(timeline) => (
          <>
            <Moments timeline={timeline} />
            <div className="scroll">
              {until !== undefined && (
                <TextLink className="link more" to={{ params: { until: undefined } }}>
                  Back to the latest
                </TextLink>
              )}
              {timeline.items.length === 0 && (
                <Nothing
                  icon={CircleCheck}
                  noun="change"
                  unread={timeline.unread}
                  title={
                    isFiltered
                      ? "No change matches the filter"
                      : "Nobody's access has changed from one record to the next"
                  }
                />
              )}
              <Events timeline={timeline} />
              {timeline.earlier !== undefined && (
                <div className="pad">
                  <ButtonLink to={{ params: { until: timeline.earlier } }}>Earlier changes</ButtonLink>
                </div>
              )}
            </div>
            <Unread gaps={timeline.unread} />
          </>
        )}
      </Answered>
    </>
  );
}

export function HistoryScreen(): ReactNode {
  const { origin } = useSource();
  return (
    <div className="pane">
      <ScreenHeading
        title="History"
        about="Who gained and lost what, and by which object. Open any moment on every screen, or compare two."
      />
      {origin.kind === "server" && origin.context.hasHistory ? (
        <Recorded key={origin.context.name} context={origin.context.name} />
      ) : origin.kind === "link" ? (
        <Empty icon={History} title="A frozen link holds one moment">
          To share the history, the sender chooses "A pointer to the live view".
        </Empty>
      ) : (
        <Empty icon={History} title="No history is kept of this source">
          {origin.kind !== "server" && "Only a cluster has one. "}
          Start the server with <code>--data-dir FOLDER --history</code>, or run <code>rolegraph record</code> from a
          cron job with the same folder.
        </Empty>
      )}
    </div>
  );
}
