import { capitalized, countRead } from "@rolegraph/rbac";
import { ShieldAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Who } from "../../components/identity-fields.tsx";
import { RisksAndPaths } from "../../components/risks/risks-and-paths.tsx";
import { useAnswer, usePagedAnswer } from "../../data/use-answer.ts";
import { toPanel } from "../../routing/destinations.ts";
import { Link } from "../../ui/link.tsx";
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
      <RisksAndPaths risks={risks} paths={paths} onMore={more} />
    </Panel>
  );
}
