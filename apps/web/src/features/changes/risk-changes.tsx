import { count, keyOf } from "@rolegraph/rbac";
import type { ReactNode } from "react";
import { Answered } from "../../components/answered.tsx";
import { PathGraph } from "../../components/risks/path-graph.tsx";
import { keyOfRisk, RiskItem } from "../../components/risks/risk.tsx";
import { useAnswer } from "../../data/use-answer.ts";

const LIMIT = 6;

export function RiskChanges(): ReactNode {
  const query = useAnswer("diff-risks", { limit: LIMIT });
  return (
    <Answered query={query} what="Comparing risks">
      {({ opened, closed }) => {
        const sides = (
          [
            ["Opens", opened],
            ["Closes", closed],
          ] as const
        ).filter(([, { risks, paths }]) => risks.total + paths.total > 0);
        if (sides.length === 0)
          return <p className="muted">The change opens and closes no risk and no escalation path.</p>;
        return sides.map(([verb, { risks, paths }]) => (
          <section key={verb} className="card clipped" aria-label={`What it ${verb.toLowerCase()}`}>
            <h3 className="table-section">
              {verb} {count(risks.total, "risk")} and {count(paths.total, "escalation path")}
              {Math.max(risks.total, paths.total) > LIMIT && "; these are the first"}
            </h3>
            {risks.items.map((risk) => (
              <RiskItem key={keyOfRisk(risk)} risk={risk} />
            ))}
            {paths.items.map((path) => (
              <PathGraph key={keyOf(path.subject) + path.target} path={path} />
            ))}
          </section>
        ));
      }}
    </Answered>
  );
}
