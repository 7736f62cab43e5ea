import type { AggregateView, Aggregation } from "@rolegraph/questions";
import { count, joinWords, keyOf } from "@rolegraph/rbac";
import { scopeOfBound } from "@rolegraph/reports";
import type { ReactNode } from "react";
import { nobodyBound } from "../../components/role-graph/graph-model.ts";
import { toPanel } from "../../routing/destinations.ts";
import { Folded } from "../../ui/folded.tsx";
import { TextLink } from "../../ui/link.tsx";
import { Ref } from "../../ui/ref.tsx";

const MAX_AGGREGATES = 30;
const MAX_FEEDERS = 25;

function Selectors({ view, aggregated }: { view: AggregateView; aggregated: ReadonlySet<string> }): ReactNode {
  return view.selectors.map(({ requirements, feeders, nearMisses, added = [], removed = [] }, index) => (
    <li key={index}>
      <span className="muted">selects</span> <code>{requirements.join(", ") || "every ClusterRole"}</code>
      {feeders.length === 0 && <span className="muted">, which matches nothing</span>}
      <ul>
        {feeders.slice(0, MAX_FEEDERS).map((name) => (
          <li key={name}>
            <Ref to={{ kind: "ClusterRole", name }} aggregated={aggregated.has(name)} />
          </li>
        ))}
        {feeders.length > MAX_FEEDERS && (
          <li>
            <TextLink to={toPanel("feeders", { name: view.name, selector: String(index) })}>
              All {count(feeders.length, "feeder")}
            </TextLink>
          </li>
        )}
        {added.length > 0 && (
          <li>
            <span className="badge good">Added</span> {joinWords(added, MAX_FEEDERS)}
          </li>
        )}
        {removed.length > 0 && (
          <li>
            <span className="badge error">Removed</span> {joinWords(removed, MAX_FEEDERS)}
          </li>
        )}
        {nearMisses.slice(0, MAX_FEEDERS).map(({ name, reason }) => (
          <li key={name}>
            <span className="badge warning">Near miss</span> <Ref to={{ kind: "ClusterRole", name }} /> {reason}
          </li>
        ))}
      </ul>
    </li>
  ));
}

/** All that the graph shows, as a list. */
export function RoleOutline({ aggregation }: { aggregation: Aggregation }): ReactNode {
  const { aggregates, feeds, bound } = aggregation;
  const aggregated = new Set(aggregates.map(({ name }) => name));
  return (
    <ul className="outline pad" aria-label="Feeders and subjects">
      <Folded first={MAX_AGGREGATES} inList>
        {aggregates.map((view) => (
          <li key={view.name}>
            <Ref to={{ kind: "ClusterRole", name: view.name }} aggregated />{" "}
            {view.inCycle && <span className="badge warning">In a cycle</span>}
            <ul>
              <Selectors view={view} aggregated={aggregated} />
            </ul>
          </li>
        ))}
      </Folded>
      {feeds.length > 0 && (
        <li>
          <b>Feeds</b>
          <ul>
            {feeds.map((fed) => (
              <li key={fed.name}>
                <Ref to={fed} aggregated /> {fed.depth > 1 && <span className="muted">through {fed.via}</span>}
              </li>
            ))}
          </ul>
        </li>
      )}
      <li>
        <b>Bound to it</b>
        <ul>
          {bound.items.map((each) => (
            <li key={keyOf(each.subject)}>
              <Ref to={each.subject} /> <span className="muted">{scopeOfBound(each)}</span>
            </li>
          ))}
          {bound.total === 0 && <li className="muted">{nobodyBound(aggregation)}</li>}
          {bound.total > bound.items.length && (
            <li>
              <TextLink to={toPanel("bound")}>All {count(bound.total, "subject")}</TextLink>
            </li>
          )}
        </ul>
      </li>
    </ul>
  );
}
