import { Unread } from "../../ui/unread.tsx";
import { capitalized, countRead, formatRoute, type ObjectRef, partialWarning, unique } from "@rolegraph/rbac";
import { type Table, throughAdmin, toDot, toMermaid } from "@rolegraph/reports";
import { ShieldAlert, ShieldCheck } from "lucide-react";
import { type ComponentProps, type ReactNode, useMemo, useState } from "react";
import { Answered } from "../../components/answered.tsx";
import { ExportMenu, tableFormats } from "../../components/export-menu.tsx";
import { NamespaceFilter } from "../../components/namespace-filter.tsx";
import { useIsPlanWanted } from "../../components/risks/planning.tsx";
import { SubjectField, useSubject } from "../../components/subject-field.tsx";
import { useAnswer } from "../../data/use-answer.ts";
import { useBaseline } from "../../data/use-baseline.ts";
import { navigate, useParams } from "../../routing/address.ts";
import { Toggle } from "../../ui/controls.tsx";
import { Segments, TextLink } from "../../ui/link.tsx";
import { ScreenHeading } from "../../ui/screen-heading.tsx";
import { shortCount } from "../../ui/severity-choice.tsx";
import { Nothing } from "../../ui/states.tsx";
import { toPng } from "../../ui/svg.ts";
import { AccessCanvas } from "./canvas.tsx";
import { FixPlan } from "./fix-plan.tsx";
import type { AccessAnswer } from "./layout.ts";
import { AccessOutline } from "./outline.tsx";
import { EdgePanel, NodePanel } from "./panels.tsx";
import { wordsOfEdge } from "./parts.tsx";
import { accessSvg } from "./picture.ts";

import "./access-graph.css";

const VIEWS = [
  { value: undefined, label: "Graph" },
  { value: "list", label: "List" },
] as const;

const STAGES = [
  { value: undefined, label: "Today" },
  { value: "1", label: "After the edits" },
] as const;

const FRESH = { expand: [], panel: undefined, "p.id": undefined };

function GraphExport({ answer }: { answer: AccessAnswer }): ReactNode {
  const table = (): Table => {
    const warning = partialWarning(answer);
    const rows = answer.edges.map((edge) => [
      ...wordsOfEdge(answer, edge),
      edge.step?.condition ?? "",
      unique(edge.step?.grants.map(formatRoute) ?? []).join("; "),
    ]);
    return {
      header: ["From", "Edge", "To", "Only if", "Through"],
      rows: warning ? [...rows, [warning, "", "", "", ""]] : rows,
    };
  };
  const formats = [
    { title: "Graph as SVG", extension: "svg", make: () => accessSvg(answer) },
    { title: "Graph as PNG", extension: "png", make: () => toPng(accessSvg(answer)) },
    { title: "Graph as Mermaid", extension: "mmd", make: () => toMermaid(answer) },
    { title: "Graph as DOT", extension: "dot", make: () => toDot(answer) },
    ...tableFormats("Edges", table),
  ];
  return <ExportMenu name="access-graph" formats={formats} />;
}

function Drawn({ answer, edited, pointed }: ComponentProps<typeof AccessCanvas>): ReactNode {
  const { view, panel, "p.id": id, user, group, target, to } = useParams();
  const [edge, node] = [answer.edges.find((each) => each.id === id), answer.nodes.find((each) => each.id === id)];
  const byAdmin = to === undefined ? throughAdmin(target, answer.targets, answer.unread) : undefined;
  if (answer.paths === 0) {
    const isOfOne = user !== undefined || group.length > 0;
    return (
      <Nothing
        icon={byAdmin ? ShieldAlert : ShieldCheck}
        noun="path"
        unread={answer.unread}
        title={
          isOfOne && !byAdmin
            ? "No path starts at this subject"
            : `No ${byAdmin ? "direct " : ""}path leads to ${answer.cutOff}`
        }
      >
        {byAdmin} Kubernetes' own components are left out unless you ask for them.
      </Nothing>
    );
  }
  return (
    <>
      <div className="pane">
        {view === "list" ? (
          <AccessOutline answer={answer} />
        ) : (
          <AccessCanvas answer={answer} edited={edited} pointed={pointed} />
        )}
        {byAdmin && <p className="toolbar muted small">{byAdmin}</p>}
        <Unread gaps={answer.unread} />
      </div>
      {panel === "edge" && edge && <EdgePanel answer={answer} edge={edge} />}
      {panel === "node" && node && <NodePanel answer={answer} node={node} />}
    </>
  );
}

export function AccessGraphScreen(): ReactNode {
  const { user, group, target, to, namespace, expand, builtIn, fixed, skip, open } = useParams();
  const { baseline, source } = useBaseline();
  const after = fixed && { fixed, skip, baseline };
  const query = useAnswer(
    "access-graph",
    { user, group, target, to, namespace, expand, builtIn, chokePoints: false, ...after },
    source,
  );
  const isPlanned = useIsPlanWanted() || Boolean(fixed) || open !== undefined || skip.length > 0;
  // A plan takes several searches, so the picture comes first.
  const plan = useAnswer("fix", isPlanned && !query.isPending ? { target, baseline, skip } : undefined, source);
  const edited = useMemo(
    () => (fixed ? [] : (plan.data?.items.flatMap(({ objects, skipped }) => (skipped ? [] : objects)) ?? [])),
    [plan.data, fixed],
  );
  const [pointed, setPointed] = useState<readonly ObjectRef[]>();
  const from = useSubject();
  const { targets = [], unread = [] } = query.data ?? {};
  const chosen = to ?? target ?? (from ? "" : "cluster-admin");
  return (
    <div className="pane">
      <ScreenHeading title="Access graph">
        <Toggle param="builtIn">Kubernetes' own too</Toggle>
        {(fixed ?? Boolean(plan.data?.total)) && (
          <Segments label="Before or after the plan" param="fixed" clears={FRESH} choices={STAGES} />
        )}
        <Segments label="View" param="view" choices={VIEWS} />
        {query.data && <GraphExport answer={query.data} />}
      </ScreenHeading>
      <div className="toolbar access-ends">
        <SubjectField
          label="From"
          placeholder="Anyone"
          resets={{ ...FRESH, skip: [], to: undefined, target: undefined }}
        />
        <label className="row">
          <span className="muted small">To</span>
          <select
            className="input"
            value={chosen}
            onChange={({ target: { value } }) =>
              navigate({ params: { ...FRESH, skip: [], to: undefined, target: value || undefined } })
            }
          >
            {from && <option value="">Any target</option>}
            {chosen !== "" && !targets.some(({ name }) => name === chosen) && <option>{chosen}</option>}
            {to !== undefined && <option value="cluster-admin">Full control of the cluster</option>}
            {targets.map(({ name, title, count: paths }) => (
              <option key={name} value={name}>
                {title}
                {!from && ` (${shortCount(paths, unread)})`}
              </option>
            ))}
          </select>
        </label>
        {to === undefined && <NamespaceFilter />}
        <span className="grow" />
        {expand.length > 0 && <TextLink to={{ params: FRESH }}>Fold again</TextLink>}
        {query.data && <span className="muted">{capitalized(countRead(query.data.paths, "path", unread))}</span>}
      </div>
      <div className="screen">
        <FixPlan query={isPlanned ? plan : undefined} onPoint={setPointed} />
        <Answered query={query} what="Following every step">
          {(answer) => <Drawn answer={answer} edited={edited} pointed={pointed} />}
        </Answered>
      </div>
    </div>
  );
}
