import type { Aggregation } from "@rolegraph/questions";
import { count, countRead, keyOf } from "@rolegraph/rbac";
import { SearchX } from "lucide-react";
import { useState, type ReactNode } from "react";
import { usePagedAnswer } from "../../data/use-answer.ts";
import { useParam, useParams } from "../../routing/address.ts";
import { FilterInput } from "../../ui/controls.tsx";
import { Link } from "../../ui/link.tsx";
import { Panel } from "../../ui/panel.tsx";
import { KindIcon, Ref } from "../../ui/ref.tsx";
import { Empty } from "../../ui/states.tsx";
import { VirtualList } from "../../ui/virtual-list.tsx";
import { FindingItem, keyOfFinding } from "../findings/finding.tsx";
import { PagedList } from "../paged-list.tsx";
import { toggleFeeder } from "./graph-node.tsx";
import { useFindings } from "./use-findings.ts";
import { WhyNotPanel } from "./why-not-panel.tsx";

function FeedersPanel({ aggregation }: { aggregation: Aggregation }): ReactNode {
  const { "p.name": name = "", "p.selector": index, feeder: selected } = useParams();
  const [q, setQ] = useState("");
  const selector = aggregation.aggregates.find((view) => view.name === name)?.selectors[Number(index)];
  const cards = new Map(aggregation.items.map((card) => [card.name, card]));
  const all = [
    ...(selector?.feeders ?? []).map((feeder) => ({ name: feeder, reason: "" })),
    ...(selector?.nearMisses ?? []),
  ];
  const found = all.filter((each) => each.name.toLowerCase().includes(q.toLowerCase()));
  return (
    <Panel
      eyebrow={`${count(selector?.feeders.length ?? 0, "feeder")} of ${name}`}
      title={selector?.requirements.join(", ") ?? "This selector is gone"}
    >
      <div className="pad">
        <FilterInput label="Filter feeders" value={q} onChange={setQ} />
      </div>
      {found.length === 0 ? (
        <Empty icon={SearchX} title="No feeder matches the filter" />
      ) : (
        <VirtualList label="Feeders" items={found} rowHeight={30}>
          {(each) =>
            each.reason ? (
              <div className="entry wrap">
                <Ref to={{ kind: "ClusterRole", name: each.name }} />
                <small>Near miss: {each.reason}</small>
              </div>
            ) : (
              <Link className="entry" to={toggleFeeder(each.name, selected)} current={each.name === selected}>
                <KindIcon kind="ClusterRole" aggregated={cards.get(each.name)?.aggregated} />
                <span className="grow clip">{each.name}</span>
                <span className="count">{count(cards.get(each.name)?.ruleCount ?? 0, "rule")}</span>
              </Link>
            )
          }
        </VirtualList>
      )}
    </Panel>
  );
}

function BoundPanel({ aggregation: { role, bound, unread } }: { aggregation: Aggregation }): ReactNode {
  const [q, setQ] = useState("");
  const [query, more] = usePagedAnswer("role-subjects", { role: role.name, namespace: role.namespace, q });
  return (
    <Panel eyebrow={`${countRead(bound.total, "subject", unread)} bound to`} title={role.name}>
      <div className="pad">
        <FilterInput label="Filter subjects" value={q} onChange={setQ} />
      </div>
      <PagedList label="Subjects" query={query} onMore={more} rowHeight={52} noun="bound subject" filtered={q !== ""}>
        {({ subject, bindings, bindingCount }) => (
          <div className="bound-subject">
            <Ref to={subject} />
            <div className="row wrap small">
              {bindings.map((binding) => (
                <Ref key={keyOf(binding)} to={binding} />
              ))}
              {bindingCount > bindings.length && (
                <span className="muted">and {count(bindingCount - bindings.length, "more binding")}</span>
              )}
            </div>
          </div>
        )}
      </PagedList>
    </Panel>
  );
}

function FindingsPanel({ aggregation: { role } }: { aggregation: Aggregation }): ReactNode {
  const query = useFindings(role);
  return (
    <Panel eyebrow="Findings in the graph of" title={role.name}>
      <PagedList label="Findings" noun="finding" query={query} rowHeight={90}>
        {(finding) => <FindingItem key={keyOfFinding(finding)} finding={finding} />}
      </PagedList>
    </Panel>
  );
}

/** The lists and explanations behind a graph's nodes. */
export function RolePanels({ aggregation }: { aggregation: Aggregation }): ReactNode {
  const panel = useParam("panel");
  if (panel === "feeders") return <FeedersPanel aggregation={aggregation} />;
  if (panel === "findings") return <FindingsPanel aggregation={aggregation} />;
  if (panel === "why-not") return <WhyNotPanel open={aggregation.role.name} />;
  return panel === "bound" && <BoundPanel aggregation={aggregation} />;
}
