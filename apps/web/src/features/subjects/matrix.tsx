import { timesUsed, type Used, whyNoEvent } from "@rolegraph/audit";
import type { AnswerOf, ItemOf } from "@rolegraph/questions";
import {
  count,
  formatGroup,
  formatResource,
  joinWords,
  type MatrixCell,
  quoted,
  STANDARD_VERBS,
  URL_VERBS,
} from "@rolegraph/rbac";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { useParams } from "../../routing/address.ts";
import { toPanel } from "../../routing/destinations.ts";
import { Link } from "../../ui/link.tsx";
import { sectionStart, VirtualList } from "../../ui/virtual-list.tsx";

type CellState = MatrixCell["state"] | "denied" | "unknown";

const STATES: Readonly<Record<CellState, string>> = {
  allowed: "allowed",
  wildcard: "allowed by wildcard",
  named: "named objects only",
  denied: "not allowed",
  unknown: "unknown",
};

/** The style sheet draws the sign: a page has hundreds, and an SVG element each is slow. */
function Glyph({ state }: { state: CellState }): ReactNode {
  return <span className={`glyph ${state}`} aria-hidden />;
}

export function Legend({ unknown, usage }: { unknown: boolean; usage: boolean }): ReactNode {
  const states: CellState[] = ["allowed", "wildcard", "named", unknown ? "unknown" : "denied"];
  return (
    <footer className="legend row wrap muted small">
      {states.map((state) => (
        <span key={state} className="row">
          <Glyph state={state} />
          {STATES[state]}
        </span>
      ))}
      {usage && (
        <>
          <span className="row used">
            <Glyph state="allowed" />
            used
          </span>
          <span className="row unused">
            <Glyph state="allowed" />
            unused
          </span>
        </>
      )}
      <span className="grow" />
      Select a cell to see why.
    </footer>
  );
}

interface ColumnsProps {
  readonly title: string;
  readonly verbs: readonly string[];
  readonly className: string;
}

function Columns({ title, verbs, className }: ColumnsProps): ReactNode {
  return (
    <div className={`matrix-row ${className}`} role="row">
      <span role="columnheader">{title}</span>
      {verbs.map((verb) => (
        <span key={verb} role="columnheader" className="verb" aria-label={verb} title={verb}>
          {verb === "deletecollection" ? "del. all" : verb}
        </span>
      ))}
      <span role="columnheader" className="rest">
        Other verbs, and source
      </span>
    </div>
  );
}

function sectionOf({ url, group = "" }: ItemOf<"access">): string {
  return url === undefined ? (group === "*" ? "Every API group" : formatGroup(group)) : "/";
}

const MOVES = new Map([
  ["ArrowLeft", [0, -1]],
  ["ArrowRight", [0, 1]],
  ["ArrowUp", [-1, 0]],
  ["ArrowDown", [1, 0]],
]);

/** The grid is one stop for Tab. Arrow keys move inside it. */
function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const [rows = 0, columns = 0] = MOVES.get(event.key) ?? [];
  const [row, column] = (event.target as HTMLElement).dataset.cell?.split(":").map(Number) ?? [];
  if (row === undefined || column === undefined || rows + columns === 0) return;
  event.preventDefault();
  const cells = [...event.currentTarget.querySelectorAll<HTMLElement>(`[data-cell^="${row + rows}:"]`)];
  cells[Math.max(0, Math.min(cells.length - 1, column + columns))]?.focus();
}

interface MatrixProps {
  readonly access: AnswerOf<"access">;
  readonly used?: readonly Used[];
  readonly onMore: () => void;
  readonly resetKey: string;
}

export function Matrix({ access: { items, total, gaps }, used, onMore, resetKey }: MatrixProps): ReactNode {
  const params = useParams();
  const [entry, setEntry] = useState("0:0");

  const drawRow = (row: ItemOf<"access">, index: number): ReactNode => {
    const { url, group = "", resource = "" } = row;
    const columns = url === undefined ? STANDARD_VERBS : URL_VERBS;
    const name = url ?? formatResource(group, resource);
    const [base = "", ...sub] = resource.split("/");
    const nested =
      sub.length > 0 &&
      items[index - 1]?.resource?.split("/")[0] === base &&
      items.slice(Math.max(0, index - 20), index).some((each) => each.group === group && each.resource === base);
    const inPanel =
      params.panel === "proof" &&
      (params["p.url"] ?? formatResource(params["p.group"] ?? "", params["p.resource"] ?? "")) === name;

    const cellLink = (verb: string, column: number, content: (state: CellState) => ReactNode): ReactNode => {
      const cell = row.verbs.find((each) => each.verb === verb);
      const state = cell?.state ?? (gaps.length > 0 ? "unknown" : "denied");
      const logged =
        cell && used && timesUsed(used, url === undefined ? { group, resource } : { url }, verb, row.namespace);
      const leavesNoEvent = logged === 0 && url === undefined && whyNoEvent(resource, verb) !== undefined;
      const times = leavesNoEvent ? undefined : logged;
      const use = leavesNoEvent
        ? ", leaves no event"
        : times === undefined
          ? ""
          : times > 0
            ? `, used ${count(times, "time")}`
            : ", unused";
      const names = cell?.names ? ` (${joinWords(quoted(cell.names), 4)})` : "";
      const label = `${verb} ${name}: ${STATES[state]}${names}${use}`;
      const id = `${index}:${column}`;
      return (
        <Link
          key={verb}
          to={toPanel("proof", url === undefined ? { verb, group: group || undefined, resource } : { verb, url })}
          current={inPanel && params["p.verb"] === verb}
          aria-label={label}
          title={label}
          className={times === undefined ? undefined : times > 0 ? "used" : "unused"}
          data-cell={id}
          oneOfMany
          tabIndex={id === entry || (column === 0 && index % 40 === 0) ? 0 : -1}
          onClick={() => setEntry(id)}
        >
          {content(state)}
        </Link>
      );
    };

    const section = sectionStart(items, index, sectionOf);
    const asked = { verb: row.verbs[0]?.verb, resource: name === "*" ? undefined : name, namespace: row.namespace };
    const others = row.verbs.filter(({ verb }) => !columns.includes(verb));
    return (
      <>
        {section === "/" ? (
          <Columns title="URLs" verbs={URL_VERBS} className="table-section" />
        ) : (
          section && (
            <div className="table-section" role="row">
              <span role="rowheader">{section}</span>
            </div>
          )
        )}
        <div className="matrix-row" role="row">
          <span role="rowheader" className={`row ${nested ? "nested" : ""}`} title={name}>
            <Link className="clip" tabIndex={-1} to={{ screen: "who-can", params: asked }}>
              {url ?? (nested ? `/${sub.join("/")}` : resource === "*" ? "* (every resource)" : resource)}
            </Link>
            {row.clusterScoped && url === undefined && !nested && (
              <span className="scope" title="A cluster-scoped resource">
                cluster
              </span>
            )}
          </span>
          {columns.map((verb, column) => (
            <span key={verb} role="gridcell" className="verb">
              {cellLink(verb, column, (state) => (
                <Glyph state={state} />
              ))}
            </span>
          ))}
          <span role="gridcell" className="rest row">
            {others.map(({ verb }, at) =>
              cellLink(verb, columns.length + at, (state) => (
                <span className="special">
                  <Glyph state={state} />
                  {verb === "*" ? "any verb" : verb}
                </span>
              )),
            )}
            <span className="clip muted small" title={row.from.join(", ")}>
              {row.from.join(", ")}
            </span>
          </span>
        </div>
      </>
    );
  };

  return (
    <VirtualList
      label="Effective access"
      role="grid"
      className="matrix"
      header={items[0]?.url === undefined && <Columns title="Resource" verbs={STANDARD_VERBS} className="table-head" />}
      items={items}
      total={total}
      onMore={onMore}
      rowHeight={29}
      resetKey={resetKey}
      onKeyDown={moveFocus}
    >
      {drawRow}
    </VirtualList>
  );
}
