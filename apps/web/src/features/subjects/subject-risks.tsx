import { count } from "@rolegraph/rbac";
import { ShieldAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Answered } from "../../components/answered.tsx";
import type { Who } from "../../components/identity-fields.tsx";
import { PathGraph } from "../../components/risks/path-graph.tsx";
import { keyOfRisk, RiskItem } from "../../components/risks/risk.tsx";
import { useAnswer } from "../../data/use-answer.ts";
import { toPanel } from "../../routing/destinations.ts";
import { Link } from "../../ui/link.tsx";
import { Panel } from "../../ui/panel.tsx";

const LIMIT = 40;

export function SubjectRisksLink({ who }: { who: Who }): ReactNode {
  const risks = useAnswer("risks", { ...who, limit: LIMIT }).data;
  const admin = useAnswer("escalations", who).data?.items.find(({ target }) => target === "cluster-admin");
  if (!risks?.items[0] && !admin) return null;
  const words = admin
    ? admin.length === 0
      ? "Is cluster-admin"
      : "Can become cluster-admin"
    : count(risks?.total ?? 0, "risk");
  return (
    <Link className={`badge ${admin ? "error" : (risks?.items[0]?.severity ?? "")}`} to={toPanel("risks")}>
      <ShieldAlert size={12} aria-hidden /> {words}
    </Link>
  );
}

const orNone = (rows: ReactNode[]): ReactNode => (rows.length > 0 ? rows : <p className="pad muted">None.</p>);

export function SubjectRisksPanel({ who, title }: { who: Who; title: string }): ReactNode {
  const [risks, paths] = [useAnswer("risks", { ...who, limit: LIMIT }), useAnswer("escalations", who)];
  return (
    <Panel eyebrow="Risks and paths of" title={title} wide>
      <div className="scroll">
        <h3 className="table-section">Escalation paths</h3>
        <Answered query={paths}>
          {({ items }) => orNone(items.map((path) => <PathGraph key={path.target} path={path} />))}
        </Answered>
        <h3 className="table-section">Dangerous access</h3>
        <Answered query={risks}>
          {({ items }) => orNone(items.map((risk) => <RiskItem key={keyOfRisk(risk)} risk={risk} />))}
        </Answered>
      </div>
    </Panel>
  );
}
