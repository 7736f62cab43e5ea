import { Unread } from "../../ui/unread.tsx";
import type { AnswerOf } from "@rolegraph/questions";
import { count, countRead, describeAccessPolicy, joinWords, keyOf } from "@rolegraph/rbac";
import { RISK_LEVELS } from "@rolegraph/reports";
import { Bot, ClipboardList, LogIn, LogOut, ShieldAlert, Stethoscope } from "lucide-react";
import type { ReactNode } from "react";
import { Answered } from "../../components/answered.tsx";
import { FindingItem, keyOfFinding } from "../../components/findings/finding.tsx";
import { toTriaged } from "../../components/risks/first-fixes.tsx";
import { useAnswer } from "../../data/use-answer.ts";
import { useBaseline } from "../../data/use-baseline.ts";
import { toSubject, withParams } from "../../routing/destinations.ts";
import { ButtonLink, TextLink } from "../../ui/link.tsx";
import { OrNone } from "../../ui/or-none.tsx";
import { KindIcon, Ref } from "../../ui/ref.tsx";
import { SeverityIcon, Warnings } from "../../ui/states.tsx";
import { HolderLine, LevelCards, SectionCard, ShortList } from "./holder-cards.tsx";

type Detail = AnswerOf<"namespace">;

const RESULTS_SHOWN = 4;

function Inherited({ detail: { name, inherited, unread } }: { detail: Detail }): ReactNode {
  const own = inherited.items.filter(({ builtIn }) => !builtIn);
  return (
    <details className="inherited">
      <summary>
        <b>Inherited from cluster-wide bindings:</b> {countRead(inherited.total, "subject", unread)}{" "}
        {own.length > 0 && (
          <span className="muted">such as {joinWords(own.slice(0, 3).map(({ subject }) => subject.name))}</span>
        )}
      </summary>
      <div className="stack">
        <LevelCards holders={inherited} namespace={name} unread={unread} inherited />
      </div>
    </details>
  );
}

function Crossings({ detail: { name, reachingIn, reachingOut, accounts, unread } }: { detail: Detail }): ReactNode {
  const byPod = {
    screen: "who-can",
    params: { verb: "get", resource: "secrets", namespace: name, indirect: true, own: true },
  } as const;
  return (
    <div className="namespace-grid">
      <SectionCard icon={LogIn} title="Reaches in" about={<TextLink to={byPod}>Also by escalation</TextLink>}>
        <ShortList noun="account" none="No account of another namespace is bound here." unread={unread}>
          {reachingIn.items.map((each, index) => (
            <HolderLine key={index} holder={each} namespace={name} />
          ))}
        </ShortList>
      </SectionCard>
      <SectionCard icon={LogOut} title="Reaches out" about="by its accounts">
        <ShortList noun="binding" none="Its accounts are bound nowhere else." unread={unread}>
          {reachingOut.items.map(({ namespaces, namespaceCount, ...holder }, index) => (
            <HolderLine
              key={index}
              holder={holder}
              namespace={namespaces[0] ?? ""}
              where={
                namespaceCount === 0 ? (
                  <span className="badge warning">Everywhere</span>
                ) : (
                  <span className="badge" title={namespaces.join(", ")}>
                    in {namespaceCount > 1 ? count(namespaceCount, "namespace") : namespaces[0]}
                  </span>
                )
              }
            />
          ))}
        </ShortList>
      </SectionCard>
      <SectionCard icon={Bot} title="Accounts and workloads">
        <ShortList noun="account" unread={unread}>
          {accounts.items.map(({ subject, exists, workloads }) => (
            <div key={subject.name} className="namespace-row row wrap">
              <Ref to={{ kind: subject.kind, name: subject.name }} target={toSubject(subject, name)} />
              {!exists && <span className="badge warning">Not found</span>}
              <span className="grow" />
              <span className="muted small">
                {workloads.length > 0
                  ? joinWords(
                      workloads.map((each) => `${each.kind} ${each.name}`),
                      2,
                    )
                  : unread.length > 0
                    ? "workloads unknown"
                    : "no workload"}
              </span>
            </div>
          ))}
        </ShortList>
      </SectionCard>
    </div>
  );
}

function Audits({ namespace }: { namespace: string }): ReactNode {
  const { baseline, source } = useBaseline();
  const risks = useAnswer("triage", { namespace, baseline, by: "subject", limit: RESULTS_SHOWN }, source);
  const findings = useAnswer("lint", { namespace, limit: RESULTS_SHOWN });
  const all = (screen: "risks" | "findings", total = 0): ReactNode =>
    total > 0 && (
      <TextLink to={{ screen, params: { namespace } }}>See {total > RESULTS_SHOWN ? `all ${total}` : "more"}</TextLink>
    );
  return (
    <div className="namespace-grid two">
      <SectionCard icon={ShieldAlert} title="Risks" about={all("risks", risks.data?.total)}>
        <Answered query={risks} what="Looking at every subject">
          {({ items, unread, risks: { accepted } }) => (
            <OrNone noun="risk" unread={unread} accepted={accepted}>
              {items
                .flatMap(({ subjects }) => subjects)
                .map(({ subject, severity, sentence }) => (
                  <div key={keyOf(subject)} className="result">
                    <SeverityIcon severity={severity} label={RISK_LEVELS[severity]} />
                    <div className="stack grow">
                      <Ref to={subject} target={withParams(toTriaged(subject), { namespace })} />
                      <p className="muted small">{sentence}</p>
                    </div>
                  </div>
                ))}
            </OrNone>
          )}
        </Answered>
      </SectionCard>
      <SectionCard icon={Stethoscope} title="Findings" about={all("findings", findings.data?.total)}>
        <Answered query={findings} what="Checking every role and binding">
          {({ items, unread }) => (
            <OrNone noun="finding" unread={unread}>
              {items.map((each) => (
                <FindingItem key={keyOfFinding(each)} finding={each} />
              ))}
            </OrNone>
          )}
        </Answered>
      </SectionCard>
    </div>
  );
}

export function NamespaceDetail({ namespace }: { namespace: string }): ReactNode {
  const query = useAnswer("namespace", { namespace });
  const level = query.data?.podSecurity;
  return (
    <div className="pane">
      <header className="heading">
        <div className="row wrap">
          <KindIcon kind="Namespace" size={18} />
          <h1>{namespace}</h1>
          {level !== undefined && (
            <span className={`badge ${level === "baseline" || level === "restricted" ? "good" : "warning"}`}>
              Pod Security: {level || "not enforced"}
            </span>
          )}
          <span className="grow" />
          <ButtonLink to={{ screen: "review", params: { namespace, by: "namespace" } }}>
            <ClipboardList size={14} aria-hidden /> Review its people
          </ButtonLink>
        </div>
      </header>
      <Answered query={query}>
        {(detail) => (
          <div className="scroll stack namespace">
            <Warnings
              texts={[
                ...detail.notes,
                ...detail.outsideRbac.map(({ user, policy }) => `${describeAccessPolicy(user, policy)}.`),
              ]}
            />
            <Unread gaps={detail.unread} />
            <LevelCards holders={detail.holders} namespace={namespace} unread={detail.unread} />
            <Inherited detail={detail} />
            <Crossings detail={detail} />
            <Audits namespace={namespace} />
          </div>
        )}
      </Answered>
    </div>
  );
}
