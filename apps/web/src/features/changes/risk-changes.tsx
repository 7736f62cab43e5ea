import { count, hidingGaps, keyOf } from "@rolegraph/rbac";
import type { ReactNode } from "react";
import { Answered } from "../../components/answered.tsx";
import { PathGraph } from "../../components/risks/path-graph.tsx";
import { keyOfRisk, RiskItem } from "../../components/risks/risk.tsx";
import { usePagedAnswer } from "../../data/use-answer.ts";
import { useBaseline } from "../../data/use-baseline.ts";
import { More } from "../../ui/folded.tsx";

const LIMIT = 6;

export function RiskChanges(): ReactNode {
  const [query, more] = usePagedAnswer("diff-risks", { baseline: useBaseline().baseline }, LIMIT);
  return (
    <Answered query={query} what="Comparing risks">
      {({ opened, closed, unread }) => {
        const sides = (
          [
            ["Opens", opened],
            ["Closes", closed],
          ] as const
        ).filter(([, { risks, paths }]) => risks.total + paths.total > 0);
        if (sides.length === 0)
          return (
            <p className="muted">
              {hidingGaps(unread).length > 0
                ? "No opened or closed risk among what could be read."
                : "The change opens and closes no risk and no escalation path."}
            </p>
          );
        return sides.map(([verb, { risks, paths }]) => (
          <section key={verb} className="card clipped" aria-label={`What it ${verb.toLowerCase()}`}>
            <h3 className="table-section">
              {verb} {count(risks.total, "risk")} and {count(paths.total, "escalation path")}
              {unread.length > 0 && " among what could be read"}
            </h3>
            {risks.items.map((risk) => (
              <RiskItem key={keyOfRisk(risk)} risk={risk} />
            ))}
            {paths.items.map((path) => (
              <PathGraph key={keyOf(path.subject) + path.target} path={path} />
            ))}
            <More hidden={risks.total + paths.total - risks.items.length - paths.items.length} onClick={more} />
          </section>
        ));
      }}
    </Answered>
  );
}
