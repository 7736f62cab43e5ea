import type { ItemOf } from "@rolegraph/questions";
import { count, keyOf } from "@rolegraph/rbac";
import { RISK_LEVELS } from "@rolegraph/reports";
import { Copy, Package, ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { ExportMenu, useTableFormats } from "../../components/export-menu.tsx";
import { PagedList } from "../../components/paged-list.tsx";
import { FirstFixes } from "../../components/risks/first-fixes.tsx";
import { usePagedAnswer } from "../../data/use-answer.ts";
import { useBaseline } from "../../data/use-baseline.ts";
import { useParam, useParams } from "../../routing/address.ts";
import { toPanel, withParams } from "../../routing/destinations.ts";
import { Filter, Toggle } from "../../ui/controls.tsx";
import { Folded } from "../../ui/folded.tsx";
import { Link, Segments } from "../../ui/link.tsx";
import { KindIcon } from "../../ui/ref.tsx";
import { SeverityChoice } from "../../ui/severity-choice.tsx";
import { SeverityIcon } from "../../ui/states.tsx";
import { BaselineNotice } from "./baseline-panel.tsx";
import "./triage.css";

const PAGE = 40;
const SUBJECTS_FIRST = 3;

type Group = ItemOf<"triage">;

const ORDERS = [
  { value: undefined, label: "By add-on" },
  { value: "subject", label: "By subject" },
] as const;

function SubjectRow({
  item: { subject, severity, sentence, riskCount, members },
}: {
  item: Group["subjects"][number];
}): ReactNode {
  return (
    <Link
      className="entry"
      to={withParams(toPanel("risks"), { subject: keyOf(subject), open: undefined })}
      current={useParam("subject") === keyOf(subject)}
    >
      <SeverityIcon severity={severity} label={RISK_LEVELS[severity]} />
      <span className="grow">
        <span className="ref">
          <KindIcon kind={subject.kind} />
          <span>
            {subject.namespace !== undefined && <span className="muted">{subject.namespace}/</span>}
            {subject.name} {members && <span className="muted small">· {members}</span>}
          </span>
        </span>
        <small>{sentence}</small>
      </span>
      {riskCount > 0 && <span className="count">{count(riskCount, "risk")}</span>}
    </Link>
  );
}

function GroupRows({ group: { type, title, subjects, subjectCount } }: { group: Group }): ReactNode {
  const Icon = type === "add-on" ? Package : Copy;
  return (
    <div className="triage-group">
      {type !== "subject" && (
        <header className="row">
          <Icon size={15} color="var(--accent)" aria-hidden />
          <h2>{title}</h2>
          <span className="muted small">
            {type === "add-on"
              ? `add-on${subjectCount > 1 ? `, ${count(subjectCount, "subject")}` : ""}`
              : "with the same risks"}
          </span>
        </header>
      )}
      <Folded first={type === "alike" ? 1 : SUBJECTS_FIRST}>
        {[
          ...subjects.map((item) => <SubjectRow key={keyOf(item.subject)} item={item} />),
          ...(subjectCount > subjects.length
            ? [
                <p key="" className="muted more">
                  Filter by name to find the other {subjectCount - subjects.length}.
                </p>,
              ]
            : []),
        ]}
      </Folded>
    </div>
  );
}

export function Triage(): ReactNode {
  const { q, severity, builtIn, namespace, by } = useParams();
  const { baseline, source } = useBaseline();
  const [query, more] = usePagedAnswer(
    "triage",
    { q, severity, builtIn, namespace, baseline, by: by === "subject" ? by : undefined },
    PAGE,
    source,
  );
  const { data } = query;
  const asked = { q, builtIn, namespace, baseline };
  const formats = [
    ...useTableFormats("risks", { ...asked, severity }, "Risks", source),
    ...useTableFormats("escalations", { ...asked, each: true }, "Paths", source),
  ];
  return (
    <>
      <div className="toolbar">
        <Segments label="Grouping" param="by" choices={ORDERS} />
        <SeverityChoice answer={data} titles={RISK_LEVELS} />
        <span className="muted small">{by === "subject" ? "subjects" : "add-ons and subjects"}</span>
        <span className="grow" />
        <Toggle param="builtIn">Show {data?.risks.builtIn} of Kubernetes' own</Toggle>
        <Filter label="Filter risks" param="q" />
        <ExportMenu name="risks" formats={formats} />
      </div>
      {data && <BaselineNotice counts={[data.risks, data.paths]} />}
      <div className="triage">
        <aside aria-label="What to fix" tabIndex={0}>
          <h2>What to fix</h2>
          <FirstFixes />
        </aside>
        <div className="pane">
          <PagedList
            label="Risks"
            query={query}
            what="Looking at every subject"
            onMore={more}
            rowHeight={64}
            resetKey={`${q ?? ""}/${severity ?? ""}/${by ?? ""}`}
            noun="risk"
            filtered={(q ?? severity) !== undefined}
            none={{
              icon: ShieldCheck,
              title: "No risks",
              children: data?.risks.accepted
                ? "The baseline accepts all that there are."
                : namespace
                  ? "None is in these namespaces, or held by their accounts."
                  : "Nobody but Kubernetes itself holds dangerous access.",
            }}
          >
            {(group) => <GroupRows key={group.key} group={group} />}
          </PagedList>
        </div>
      </div>
    </>
  );
}
