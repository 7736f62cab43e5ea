import { Waypoints } from "lucide-react";
import type { ReactNode } from "react";
import { AcceptButton } from "../../components/risks/accept.tsx";
import { RisksAndPaths } from "../../components/risks/risks-and-paths.tsx";
import { useAnswer, usePagedAnswer } from "../../data/use-answer.ts";
import { useBaseline } from "../../data/use-baseline.ts";
import { useParams } from "../../routing/address.ts";
import { toGraphFrom, toSubject } from "../../routing/destinations.ts";
import { ButtonLink } from "../../ui/link.tsx";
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
      <RisksAndPaths risks={risks} paths={paths} onMore={more} accepting={{ namespace }} />
    </Panel>
  );
}
