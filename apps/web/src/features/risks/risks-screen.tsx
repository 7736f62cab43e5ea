import { count, keyOf } from "@rolegraph/rbac";
import { Scissors, ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { TableExport } from "../../components/export-menu.tsx";
import { PagedList } from "../../components/paged-list.tsx";
import { PathGraph } from "../../components/risks/path-graph.tsx";
import { keyOfRisk, RISK_LEVELS, RiskItem } from "../../components/risks/risk.tsx";
import { usePagedAnswer } from "../../data/use-answer.ts";
import { useParam, useParams } from "../../routing/address.ts";
import { Filter, Toggle } from "../../ui/controls.tsx";
import { Link, Segments } from "../../ui/link.tsx";
import { Ref } from "../../ui/ref.tsx";
import { ScreenHeading } from "../../ui/screen-heading.tsx";
import { SeverityChoice, shortCount } from "../../ui/severity-choice.tsx";

const TABS = [
  { value: undefined, label: "Dangerous access" },
  { value: "paths", label: "Escalation paths" },
] as const;

const PAGE = 40;

function Risks(): ReactNode {
  const { q, severity, builtIn } = useParams();
  const [query, more] = usePagedAnswer("risks", { q, severity, builtIn }, PAGE);
  return (
    <>
      <div className="toolbar">
        <SeverityChoice answer={query.data} titles={RISK_LEVELS} />
        <span className="grow" />
        <Toggle param="builtIn">Show {query.data?.builtIn} of Kubernetes' own</Toggle>
        <Filter label="Filter risks" param="q" />
        <TableExport question="risks" params={{ q, severity, builtIn }} />
      </div>
      <PagedList
        label="Risks"
        query={query}
        what="Looking at every subject"
        onMore={more}
        rowHeight={62}
        resetKey={`${q ?? ""}/${severity ?? ""}`}
        noun="risk"
        filtered={(q ?? severity) !== undefined}
        none={{
          icon: ShieldCheck,
          title: "No risks",
          children: "Nobody but Kubernetes itself holds dangerous access.",
        }}
      >
        {(risk) => <RiskItem key={keyOfRisk(risk)} risk={risk} />}
      </PagedList>
    </>
  );
}

function Paths(): ReactNode {
  const { q, target = "cluster-admin", builtIn } = useParams();
  const [query, more] = usePagedAnswer("escalations", { q, target, builtIn }, PAGE);
  const { targets = [], cuts = [], unread = [] } = query.data ?? {};
  const title = targets.find(({ name }) => name === target)?.title;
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
        <TableExport question="escalations" params={{ q, target, builtIn }} />
      </div>
      <p className="toolbar muted small">
        {title && `${title}. `}Each arrow is a step that the subject can take, and opens its proof.
      </p>
      {target === "cluster-admin" && cuts.length > 0 && (
        <div className="toolbar cuts" role="group" aria-label="Bindings whose removal cuts the most paths">
          <Scissors size={14} aria-hidden />{" "}
          <b>Subjects left without a {unread.length > 0 && "known "}path if you remove</b>
          {cuts.slice(0, 3).map(({ binding, paths }) => (
            <span key={keyOf(binding)} className="row">
              <Ref to={binding} />
              <span className="badge good">{count(paths, "subject")}</span>
            </span>
          ))}
        </div>
      )}
      <PagedList
        label="Paths"
        query={query}
        what="Following every step"
        onMore={more}
        rowHeight={74}
        resetKey={`${q ?? ""}/${target}`}
        noun={`path to ${target}`}
        filtered={q !== undefined}
        none={{
          icon: ShieldCheck,
          title: `No path leads to ${target}`,
          children: "Operators and cloud roles can give more than RBAC shows.",
        }}
      >
        {(path) => <PathGraph key={keyOf(path.subject) + path.target} path={path} />}
      </PagedList>
    </>
  );
}

export function RisksScreen(): ReactNode {
  const tab = useParam("tab");
  return (
    <div className="pane">
      <ScreenHeading title="Risks">
        <Segments label="Kind of result" param="tab" choices={TABS} />
      </ScreenHeading>
      {tab === "paths" ? <Paths /> : <Risks />}
    </div>
  );
}
