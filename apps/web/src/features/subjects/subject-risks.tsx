import { capitalized, countRead } from "@rolegraph/rbac";
import { ShieldAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Answered } from "../../components/answered.tsx";
import type { Who } from "../../components/identity-fields.tsx";
import { PathGraph } from "../../components/risks/path-graph.tsx";
import { keyOfRisk, RiskItem } from "../../components/risks/risk.tsx";
import { useAnswer, usePagedAnswer } from "../../data/use-answer.ts";
import { toPanel } from "../../routing/destinations.ts";
import { More } from "../../ui/folded.tsx";
import { Link } from "../../ui/link.tsx";
import { OrNone } from "../../ui/or-none.tsx";
import { Panel } from "../../ui/panel.tsx";

const LIMIT = 40;

export function SubjectRisksLink({ who }: { who: Who }): ReactNode {
  const { data: risks, error } = useAnswer("risks", { ...who, limit: LIMIT });
  const admin = useAnswer("escalations", who).data?.items.find(({ target }) => target === "cluster-admin");
  const isUnknown = error !== null || Boolean(risks?.unread.length);
  if (!risks?.items[0] && !admin && !isUnknown) return null;
  const words = admin
    ? admin.length === 0
      ? "Is cluster-admin"
      : "Can become cluster-admin"
    : risks?.total
      ? capitalized(countRead(risks.total, "risk", risks.unread))
      : "Risks unknown";
  return (
    <Link className={`badge ${admin ? "error" : (risks?.items[0]?.severity ?? "")}`} to={toPanel("risks")}>
      <ShieldAlert size={12} aria-hidden /> {words}
    </Link>
  );
}

export function SubjectRisksPanel({ who, title }: { who: Who; title: string }): ReactNode {
  const [[risks, more], paths] = [usePagedAnswer("risks", who, LIMIT), useAnswer("escalations", who)];
  return (
    <Panel eyebrow="Risks and paths of" title={title} wide>
      <div className="scroll">
        <h3 className="table-section">Escalation paths</h3>
        <Answered query={paths}>
          {({ items, unread }) => (
            <OrNone noun="path" unread={unread}>
              {items.map((path) => (
                <PathGraph key={path.target} path={path} />
              ))}
            </OrNone>
          )}
        </Answered>
        <h3 className="table-section">Dangerous access</h3>
        <Answered query={risks}>
          {({ items, unread }) => (
            <OrNone noun="risk" unread={unread}>
              {items.map((risk) => (
                <RiskItem key={keyOfRisk(risk)} risk={risk} />
              ))}
            </OrNone>
          )}
        </Answered>
        {risks.data && <More hidden={risks.data.total - risks.data.items.length} onClick={more} />}
      </div>
    </Panel>
  );
}
