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

/** Of a result that stands for several subjects, only the one that it names is accepted. */
export function AcceptableRisk({ risk, namespace }: { risk: Risk; namespace: string | undefined }): ReactNode {
  const { subject, rule, title, subjectCount } = risk;
  const who = subjectCount > 1 ? subject.name : "it";
  return (
    <RiskItem
      risk={risk}
      action={<AcceptButton what={{ subject, rule, namespace }} title={`that ${who} ${uncapitalized(title)}`} />}
    />
  );
}

export function AcceptablePath({ path }: { path: Escalation }): ReactNode {
  const { subject, target, subjectCount } = path;
  return (
    <div className="accepting">
      <PathGraph path={path} />
      <AcceptButton
        what={{ subject, target }}
        title={`the path ${subjectCount ? `of ${subject.name} ` : ""}to ${target}`}
      />
    </div>
  );
}

/** The escalation paths and the risks of one subject. */
export function RisksAndPaths({ risks, paths, onMore, accepting }: Props): ReactNode {
  const drawPath = (path: Escalation): ReactNode =>
    accepting ? <AcceptablePath key={path.target} path={path} /> : <PathGraph key={path.target} path={path} />;
  const drawRisk = (risk: Risk): ReactNode =>
    accepting ? (
      <AcceptableRisk key={keyOfRisk(risk)} risk={risk} {...accepting} />
    ) : (
      <RiskItem key={keyOfRisk(risk)} risk={risk} />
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
            {items.map(drawRisk)}
          </OrNone>
        )}
      </Answered>
      {risks.data && <More hidden={risks.data.total - risks.data.items.length} onClick={onMore} />}
    </div>
  );
}
