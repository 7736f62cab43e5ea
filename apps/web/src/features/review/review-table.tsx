import type { AnswerOf } from "@rolegraph/questions";
import { lastUseOfRow, noteOnRow, RISK_LEVELS, sectionOfRow } from "@rolegraph/reports";
import type { ReactNode } from "react";
import { toRole, toYaml } from "../../routing/destinations.ts";
import { TextLink } from "../../ui/link.tsx";
import { Ref } from "../../ui/ref.tsx";
import { TableHead } from "../../ui/table-head.tsx";
import { sectionStart, VirtualList } from "../../ui/virtual-list.tsx";
import "./review.css";

type Review = AnswerOf<"access-review">;
type Row = Review["items"][number];

function Person({ row }: { row: Row }): ReactNode {
  const note = noteOnRow(row);
  return (
    <>
      <Ref to={row.subject} />{" "}
      {note && !row.outsideRbac && <span className={`badge ${row.unlisted ? "warning" : ""}`}>{note}</span>}
    </>
  );
}

function Scope({ row: { namespace } }: { row: Row }): ReactNode {
  if (namespace === undefined) return <span className="badge warning">Cluster-wide</span>;
  return namespace.includes("*") ? namespace : <Ref to={{ kind: "Namespace", name: namespace }} />;
}

function Through({
  row: {
    groups,
    direct,
    bindings: [binding],
    subject,
  },
}: {
  row: Row;
}): ReactNode {
  return (
    <span className="row wrap">
      {groups.map((name) => (
        <Ref key={name} to={{ kind: "Group", name }} />
      ))}
      {direct && binding && (
        <TextLink to={toYaml(binding)}>{subject.kind === "Group" ? "its binding" : "a binding by name"}</TextLink>
      )}
    </span>
  );
}

function Heading({ row, by }: { row: Row; by: Review["by"] }): ReactNode {
  if (by === "namespace") return <Scope row={row} />;
  if (by === "person" || row.subject.kind === "Group") return <Person row={row} />;
  return row.through === undefined ? sectionOfRow(row, by) : <Ref to={{ kind: "Group", name: row.through }} />;
}

const COLUMNS = { Person, Namespace: Scope, Through };

/** The two of those that the headings do not tell. */
const SHOWN = {
  person: ["Namespace", "Through"],
  namespace: ["Person", "Through"],
  group: ["Person", "Namespace"],
} as const;

interface Props {
  readonly review: Review;
  readonly isLogged: boolean;
  readonly resetKey: string;
  readonly onMore: () => void;
}

export function ReviewTable({ review: { items, total, by }, isLogged, resetKey, onMore }: Props): ReactNode {
  const [first, second] = SHOWN[by];
  const [First, Second] = [COLUMNS[first], COLUMNS[second]];
  const titles = [first, "Role", second, "Allows", "Risk", ...(isLogged ? ["Last use"] : [])];

  return (
    <VirtualList
      label="Access review"
      role="table"
      className={`review ${isLogged ? "logged" : ""}`}
      header={<TableHead className="review-row" titles={titles} />}
      items={items}
      total={total}
      onMore={onMore}
      rowHeight={52}
      resetKey={resetKey}
    >
      {(row, index) => (
        <>
          {sectionStart(items, index, (each) => sectionOfRow(each, by)) !== undefined && (
            <div className="table-section" role="row">
              <span role="rowheader">
                <Heading row={row} by={by} />
              </span>
            </div>
          )}
          <div className="review-row" role="row">
            <span role="cell">
              <First row={row} />
            </span>
            <span role="cell">
              {row.role.kind.endsWith("Role") ? (
                <Ref to={{ kind: row.role.kind, name: row.role.name }} target={toRole(row.role)} />
              ) : (
                <b>{row.role.name}</b>
              )}
            </span>
            <span role="cell">
              <Second row={row} />
            </span>
            <span role="cell" className="muted small">
              {row.allows}
            </span>
            <span role="cell" className="small" title={row.risks.join("\n")}>
              {row.risk && <span className={`badge ${row.risk}`}>{RISK_LEVELS[row.risk]}</span>} {row.risks[0]}
              {row.risks.length > 1 && <span className="muted"> +{row.risks.length - 1}</span>}
              {row.outsideRbac && <span className="badge warning">Outside RBAC</span>}
            </span>
            {isLogged && (
              <span role="cell" className={row.lastUse === "never" ? "small muted" : "small"}>
                {lastUseOfRow(row)}
              </span>
            )}
          </div>
        </>
      )}
    </VirtualList>
  );
}
