import type { ItemOf } from "@rolegraph/questions";
import { capitalized, keyOf, qualifiedName, uncapitalized } from "@rolegraph/rbac";
import { RISK_LEVELS } from "@rolegraph/reports";
import { ChevronDown, ChevronRight, CircleCheck, GitPullRequestArrow } from "lucide-react";
import { type ReactNode, useState } from "react";
import { TableExport } from "../../components/export-menu.tsx";
import { PagedList } from "../../components/paged-list.tsx";
import { SourceLink } from "../../components/source-link.tsx";
import { useSource } from "../../data/source.ts";
import { usePagedAnswer } from "../../data/use-answer.ts";
import { useParams } from "../../routing/address.ts";
import { toObject } from "../../routing/destinations.ts";
import { Filter } from "../../ui/controls.tsx";
import { Segments } from "../../ui/link.tsx";
import { KindIcon, Ref } from "../../ui/ref.tsx";
import { RuleList } from "../../ui/rule-list.tsx";
import { shortCount } from "../../ui/severity-choice.tsx";
import { Empty, Warnings } from "../../ui/states.tsx";

const PAGE = 40;

const TONES = { changed: "warning", missing: "error", unmanaged: "" };

function DriftItem({ item }: { item: ItemOf<"drift"> }): ReactNode {
  const { state, severity, risk, notes, gained, lost, allows, source, manager } = item;
  const [isOpen, setOpen] = useState(state === "changed");
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  return (
    <div className="result">
      <span className={`badge drift-state ${TONES[state]}`}>{capitalized(state)}</span>
      <div className="stack grow">
        <div className="row">
          <div className="row wrap grow">
            {state === "missing" ? (
              <b className="ref">
                <KindIcon kind={item.kind} /> {qualifiedName(item)}
              </b>
            ) : (
              <Ref to={item} target={toObject(item)} />
            )}
            {severity && (
              <span className={`badge ${severity}`}>
                {RISK_LEVELS[severity]}: {uncapitalized(risk ?? "")}
              </span>
            )}
            <span className="grow" />
            {manager && <span className="muted small">last written with {manager}</span>}
            {source && <SourceLink source={source} />}
          </div>
          {gained.length + lost.length > 0 && (
            <button
              className="button quiet why"
              aria-expanded={isOpen}
              aria-label={`Rules of ${item.name}`}
              onClick={() => setOpen(!isOpen)}
            >
              Rules <Chevron size={14} aria-hidden />
            </button>
          )}
        </div>
        {(notes.length > 0 || allows) && (
          <p className="muted">
            {notes.join(" ")} {allows}
          </p>
        )}
        {isOpen && gained.length + lost.length > 0 && (
          <div className="card clipped drift-rules">
            <RuleList rules={gained} mark="gained" />
            <RuleList rules={lost} mark="lost" />
          </div>
        )}
      </div>
    </div>
  );
}

export function DriftView(): ReactNode {
  const [{ q, state, namespace }, { unchanged }] = [useParams(), useSource()];
  const [query, more] = usePagedAnswer("drift", unchanged && { q, state, namespace }, PAGE);
  const { data } = query;
  if (!unchanged) {
    return (
      <Empty icon={GitPullRequestArrow} title="Compare a repository with this source">
        Drop its folder or paste its manifests, to see which roles and bindings are missing, changed or unmanaged.
        Nothing is sent anywhere.
      </Empty>
    );
  }
  const states = (["changed", "missing", "unmanaged"] as const).map((value) => ({
    value,
    label: `${capitalized(value)} ${data ? shortCount(data.counts[value], data.unread, "") : ""}`,
  }));
  return (
    <div className="pane">
      <div className="heading">
        <h2 className="lead-sentence" aria-live="polite">
          {data?.sentence ?? "Drift"}
        </h2>
        <p className="muted small">
          The riskiest first. A plus is what the source has beyond the repository, and a minus what it lacks.
        </p>
        <Warnings texts={data?.notes ?? []} />
      </div>
      <div className="toolbar">
        <Segments label="State" param="state" choices={[{ value: undefined, label: "All" }, ...states]} />
        <span className="grow" />
        <Filter label="Filter objects" param="q" />
        <TableExport question="drift" params={{ q, state, namespace }} />
      </div>
      <PagedList
        label="Drift"
        query={query}
        what="Comparing"
        onMore={more}
        rowHeight={64}
        resetKey={`${q ?? ""}/${state ?? ""}`}
        noun="difference"
        filtered={(q ?? state) !== undefined}
        none={{
          icon: CircleCheck,
          title: "No drift",
          children: "Every role and binding is as declared, or Kubernetes' own.",
        }}
      >
        {(item) => <DriftItem key={keyOf(item)} item={item} />}
      </PagedList>
    </div>
  );
}
