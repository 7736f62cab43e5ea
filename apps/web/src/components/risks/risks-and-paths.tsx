import type { Escalation, Risk } from "@rolegraph/audit";
import { uncapitalized } from "@rolegraph/rbac";
import type { ReactNode } from "react";
import type { Answering } from "../../data/use-answer.ts";
import { More } from "../../ui/folded.tsx";
import { OrNone } from "../../ui/or-none.tsx";
import { Answered } from "../answered.tsx";
import { AcceptButton } from "./accept.tsx";
import { PathGraph } from "./path-graph.tsx";
import { keyOfRisk, RiskItem } from "./risk.tsx";

interface Props {
  readonly risks: Answering<"risks">;
  readonly paths: Answering<"escalations">;
  readonly onMore: () => void;
  /** Makes each result one that can be accepted, in these namespaces. */
  readonly accepting?: { readonly namespace: string | undefined };
}

/** The escalation paths and the risks of one subject. */
export function RisksAndPaths({ risks, paths, onMore, accepting }: Props): ReactNode {
  const acceptRisk = ({ subject, rule, title }: Risk): ReactNode =>
    accepting && <AcceptButton what={{ subject, rule, ...accepting }} title={`that it ${uncapitalized(title)}`} />;
  const drawPath = (path: Escalation): ReactNode =>
    accepting ? (
      <div key={path.target} className="accepting">
        <PathGraph path={path} />
        <AcceptButton what={{ subject: path.subject, target: path.target }} title={`the path to ${path.target}`} />
      </div>
    ) : (
      <PathGraph key={path.target} path={path} />
    );
  return (
    <div className="scroll">
      <h3 className="table-section">Escalation paths</h3>
      <Answered query={paths}>
        {({ items, unread, accepted }) => (
          <OrNone noun="path" unread={unread} accepted={accepted}>
            {items.map(drawPath)}
          </OrNone>
        )}
      </Answered>
      <h3 className="table-section">Dangerous access</h3>
      <Answered query={risks}>
        {({ items, unread, accepted }) => (
          <OrNone noun="risk" unread={unread} accepted={accepted}>
            {items.map((risk) => (
              <RiskItem key={keyOfRisk(risk)} risk={risk} action={acceptRisk(risk)} />
            ))}
          </OrNone>
        )}
      </Answered>
      {risks.data && <More hidden={risks.data.total - risks.data.items.length} onClick={onMore} />}
    </div>
  );
}
