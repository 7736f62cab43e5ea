import { AcceptablePath, AcceptableRisk } from "../../components/risks/risks-and-paths.tsx";
import { keyOf } from "@rolegraph/rbac";
import { RISK_LEVELS, throughAdmin } from "@rolegraph/reports";
import { ClipboardCheck, ShieldAlert, ShieldCheck } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { TableExport } from "../../components/export-menu.tsx";
import { NamespaceFilter } from "../../components/namespace-filter.tsx";
import { PagedList } from "../../components/paged-list.tsx";
import { keyOfRisk } from "../../components/risks/risk.tsx";
import { usePagedAnswer } from "../../data/use-answer.ts";
import { useBaseline } from "../../data/use-baseline.ts";
import { navigate, useParams } from "../../routing/address.ts";
import { toPanel } from "../../routing/destinations.ts";
import { Filter, Toggle } from "../../ui/controls.tsx";
import { ButtonLink, Link, Segments, TextLink } from "../../ui/link.tsx";
import { ScreenHeading } from "../../ui/screen-heading.tsx";
import { SeverityChoice, shortCount } from "../../ui/severity-choice.tsx";
import { BaselineNotice, BaselinePanel } from "./baseline-panel.tsx";
import { TriagePanel } from "./triage-panel.tsx";
import { Triage } from "./triage.tsx";

const TABS = [
  { value: undefined, label: "Triage" },
  { value: "all", label: "Every risk" },
  { value: "paths", label: "Escalation paths" },
] as const;

const PAGE = 40;

function Risks(): ReactNode {
  const { q, severity, builtIn, namespace } = useParams();
  const { baseline, source } = useBaseline();
  const asked = { q, severity, builtIn, namespace, baseline };
  const [query, more] = usePagedAnswer("risks", asked, PAGE, source);
  return (
    <>
      <div className="toolbar">
        <SeverityChoice answer={query.data} titles={RISK_LEVELS} />
        <span className="grow" />
        <Toggle param="builtIn">Show {query.data?.builtIn} of Kubernetes' own</Toggle>
        <Filter label="Filter risks" param="q" />
        <TableExport question="risks" params={asked} source={source} />{" "}
      </div>
      {query.data && <BaselineNotice counts={[query.data]} />}
      <PagedList
        label="Risks"
        query={query}
        what="Looking at every subject"
        onMore={more}
        rowHeight={62}
        resetKey={`${q ?? ""}/${severity ?? ""}`}
        noun="risk"
        filtered={(q ?? severity ?? namespace ?? baseline) !== undefined}
        none={{
          icon: ShieldCheck,
          title: "No risks",
          children: "Nobody but Kubernetes itself holds dangerous access.",
        }}
      >
        {(risk) => <AcceptableRisk key={keyOfRisk(risk)} risk={risk} namespace={namespace} />}
      </PagedList>
    </>
  );
}

function Paths(): ReactNode {
  const { q, target = "cluster-admin", builtIn, namespace } = useParams();
  const { baseline, source } = useBaseline();
  const asked = { q, target, builtIn, namespace, baseline, chokePoints: false };
  const [query, more] = usePagedAnswer("escalations", asked, PAGE, source);
  const { targets = [], unread = [] } = query.data ?? {};
  const title = targets.find(({ name }) => name === target)?.title;
  const byAdmin = throughAdmin(target, targets, unread);
  return (
    <>
      <div className="toolbar scopes" role="group" aria-label="Target">
        {targets.map(({ name, title: meaning, count: paths }) => (
          <Link
            key={name}
            className="scope-choice"
            to={{ params: { target: name } }}
            current={name === target}
            title={meaning}
          >
            {name} <span className="muted">{shortCount(paths, unread)}</span>
          </Link>
        ))}
        <span className="grow" />
        <Toggle param="builtIn">Show {query.data?.builtIn} of Kubernetes' own</Toggle>
        <Filter label="Filter subjects" param="q" />
        <TableExport question="escalations" params={{ ...asked, each: true }} source={source} />{" "}
      </div>
      {query.data && <BaselineNotice counts={[query.data]} />}
      <p className="toolbar muted small">
        {title && `${title}. `}Each arrow is a step that the subject can take, and opens its proof. {byAdmin}{" "}
        <TextLink to={{ screen: "access-graph", params: { target } }}>See the edits that close these</TextLink>
      </p>
      <PagedList
        label="Paths"
        query={query}
        what="Following every step"
        onMore={more}
        rowHeight={74}
        resetKey={`${q ?? ""}/${target}`}
        noun={`path to ${target}`}
        filtered={(q ?? namespace ?? baseline) !== undefined}
        none={{
          icon: byAdmin ? ShieldAlert : ShieldCheck,
          title: `No ${byAdmin ? "direct " : ""}path leads to ${target}`,
          children: byAdmin ?? "Kubernetes' own components are left out.",
        }}
      >
        {(path) => <AcceptablePath key={keyOf(path.subject) + path.target} path={path} />}
      </PagedList>
    </>
  );
}

export function RisksScreen(): ReactNode {
  const { tab, open, subject, panel } = useParams();
  // A link that opens one risk, and names no tab, means the list of all.
  const isFlat = tab === undefined && open !== undefined && subject === undefined;
  useEffect(() => {
    if (isFlat) navigate({ params: { tab: "all" } }, "replace");
  }, [isFlat]);
  return (
    <div className="pane">
      <ScreenHeading title="Risks">
        <NamespaceFilter />{" "}
        <Segments
          label="Kind of result"
          clears={{ open: undefined, subject: undefined, panel: undefined }}
          param="tab"
          choices={TABS}
        />
        <ButtonLink to={toPanel("baseline")}>
          <ClipboardCheck size={14} aria-hidden /> Baseline
        </ButtonLink>
      </ScreenHeading>
      {tab === "paths" ? <Paths /> : tab === "all" || isFlat ? <Risks /> : <Triage />}
      {panel === "risks" && subject !== undefined && <TriagePanel key={subject} subject={subject} />}
      {panel === "baseline" && <BaselinePanel />}
    </div>
  );
}
