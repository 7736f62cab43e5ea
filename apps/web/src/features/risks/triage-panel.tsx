import { uncapitalized } from "@rolegraph/rbac";
import { Waypoints } from "lucide-react";
import type { ReactNode } from "react";
import { Answered } from "../../components/answered.tsx";
import { AcceptButton } from "../../components/risks/accept.tsx";
import { PathGraph } from "../../components/risks/path-graph.tsx";
import { keyOfRisk, RiskItem } from "../../components/risks/risk.tsx";
import { useAnswer, usePagedAnswer } from "../../data/use-answer.ts";
import { useBaseline } from "../../data/use-baseline.ts";
import { useParams } from "../../routing/address.ts";
import { toGraphFrom, toSubject } from "../../routing/destinations.ts";
import { More } from "../../ui/folded.tsx";
import { ButtonLink } from "../../ui/link.tsx";
import { OrNone } from "../../ui/or-none.tsx";
import { Panel } from "../../ui/panel.tsx";
import { KindIcon } from "../../ui/ref.tsx";

const LIMIT = 40;

/** What the bindings of one subject give. Each result can be accepted. */
export function TriagePanel({ subject: key }: { subject: string }): ReactNode {
  const { builtIn, namespace } = useParams();
  const { baseline, source } = useBaseline();
  const asked = { subject: key, builtIn, namespace, baseline };
  const [[risks, more], paths] = [
    usePagedAnswer("risks", asked, LIMIT, source),
    useAnswer("escalations", { ...asked, chokePoints: false }, source),
  ];
  const subject = risks.data?.items[0]?.subject ?? paths.data?.items[0]?.subject;
  return (
    <Panel eyebrow="Risks and paths of" title={key.replace(/^\w+\/+/, "")} wide>
      {subject && (
        <div className="toolbar">
          <ButtonLink to={toSubject(subject)}>
            <KindIcon kind={subject.kind} /> All its access
          </ButtonLink>
          <ButtonLink to={toGraphFrom(subject)}>
            <Waypoints size={14} aria-hidden /> Access graph
          </ButtonLink>
          <span className="grow" />
          <AcceptButton label="Accept all" what={{ subject, namespace }} title={`all that ${subject.name} has`} />
        </div>
      )}
      <div className="scroll">
        <h3 className="table-section">Escalation paths</h3>
        <Answered query={paths}>
          {({ items, unread, accepted }) => (
            <OrNone noun="path" unread={unread} accepted={accepted}>
              {items.map((path) => (
                <div key={path.target} className="accepting">
                  <PathGraph path={path} />
                  <AcceptButton
                    what={{ subject: path.subject, target: path.target }}
                    title={`the path to ${path.target}`}
                  />
                </div>
              ))}
            </OrNone>
          )}
        </Answered>
        <h3 className="table-section">Dangerous access</h3>
        <Answered query={risks}>
          {({ items, unread, accepted }) => (
            <OrNone noun="risk" unread={unread} accepted={accepted}>
              {items.map((risk) => (
                <RiskItem
                  key={keyOfRisk(risk)}
                  risk={risk}
                  action={
                    <AcceptButton
                      what={{ subject: risk.subject, rule: risk.rule, namespace }}
                      title={`that it ${uncapitalized(risk.title)}`}
                    />
                  }
                />
              ))}
            </OrNone>
          )}
        </Answered>
        {risks.data && <More hidden={risks.data.total - risks.data.items.length} onClick={more} />}
      </div>
    </Panel>
  );
}
