import { Standing } from "./standing.tsx";
import { Unread } from "../../ui/unread.tsx";
import type { Finding } from "@rolegraph/audit";
import type { AnswerOf } from "@rolegraph/questions";
import {
  capitalized,
  count,
  countRead,
  type Gap,
  groupBy,
  isInputGap,
  joinWords,
  keyOf,
  listOfGap,
  qualifiedName,
  type Severity,
  type Subject,
  uncapitalized,
} from "@rolegraph/rbac";
import { ArrowRight, CircleCheck, Crown, Layers, type LucideIcon, ShieldAlert, Stethoscope } from "lucide-react";
import type { ReactNode } from "react";
import { Answered } from "../../components/answered.tsx";
import { shortFileName } from "../../components/source-link.tsx";
import { type Answering, useAnswer } from "../../data/use-answer.ts";
import type { Destination } from "../../routing/address.ts";
import { toPanel, toRole, toSubject, withParams } from "../../routing/destinations.ts";
import { Link } from "../../ui/link.tsx";
import { KindIcon } from "../../ui/ref.tsx";
import { Nothing, SeverityIcon } from "../../ui/states.tsx";

import "./overview.css";

const ROWS = 5;
const FINDINGS_GROUPED = 500;

interface CardProps {
  readonly icon: LucideIcon;
  readonly title: string;
  readonly more: string;
  readonly to: Destination;
  readonly children: ReactNode;
}

function Card({ icon: Icon, title, more, to, children }: CardProps): ReactNode {
  return (
    <section className="card" aria-label={title}>
      <header className="row">
        <Icon size={16} color="var(--accent)" aria-hidden />
        <h2 className="grow">{title}</h2>
        <Link className="button quiet" to={to}>
          {more} <ArrowRight size={13} aria-hidden />
        </Link>
      </header>
      {children}
    </section>
  );
}

interface Row {
  readonly key: string;
  readonly to: Destination;
  readonly icon: ReactNode;
  readonly name: string;
  readonly detail: string;
  readonly badge?: string;
  readonly tone?: Severity;
}

interface RowsProps {
  readonly rows: readonly Row[];
  readonly noun: string;
  /** What to say if there is certainly no row. */
  readonly none: string;
  readonly unread: readonly Gap[];
}

function Rows({ rows, noun, none, unread }: RowsProps): ReactNode {
  if (rows.length === 0) return <Nothing icon={CircleCheck} title={none} noun={noun} unread={unread} />;
  return (
    <>
      <ul className="grow">
        {rows.map(({ key, to, icon, name, detail, badge, tone = "" }) => (
          <li key={key}>
            <Link className="entry" to={to} title={detail}>
              {icon}
              <span className="grow">
                <b className="clip">{name}</b>
                <small className="clip">{detail}</small>
              </span>
              {badge && <span className={`badge ${tone}`}>{badge}</span>}
            </Link>
          </li>
        ))}
      </ul>
      <Unread gaps={unread} />
    </>
  );
}

function subjectRow(subject: Subject): Omit<Row, "detail"> {
  const to = withParams(toSubject(subject), toPanel("risks").params);
  return { key: keyOf(subject), to, icon: <KindIcon kind={subject.kind} />, name: qualifiedName(subject) };
}

function allOf(answer: { total: number; partial: boolean } | undefined): string {
  return answer?.total && !answer.partial ? `All ${answer.total}` : "All";
}

function Paths({ query }: { query: Answering<"escalations"> }): ReactNode {
  return (
    <Card icon={Crown} title="Paths to cluster-admin" more={allOf(query.data)} to={{ screen: "access-graph" }}>
      <Answered query={query} what="Following every step">
        {({ items, unread }) => (
          <Rows
            unread={unread}
            noun="path"
            none="Only Kubernetes itself can become cluster-admin"
            rows={items.map(({ subject, steps, length }) => ({
              ...subjectRow(subject),
              detail:
                length === 0
                  ? `Through the binding ${steps[0]?.grants[0]?.binding.name ?? "system:masters"}`
                  : `Can ${steps
                      .slice(0, length)
                      .map(({ action, namespace }) => action + (namespace ? ` in ${namespace}` : ""))
                      .join(", then ")}`,
              badge: length === 0 ? "Already" : count(length, "step"),
              tone: length === 0 ? undefined : "error",
            }))}
          />
        )}
      </Answered>
    </Card>
  );
}

function Powerful(): ReactNode {
  const query = useAnswer("powerful", { limit: ROWS });
  return (
    <Card
      icon={ShieldAlert}
      title="Most powerful subjects"
      more="All risks"
      to={{ screen: "risks", params: { tab: "all" } }}
    >
      <Answered query={query} what="Looking at every subject">
        {({ items, unread }) => (
          <Rows
            unread={unread}
            noun="dangerous access"
            none="Nobody but Kubernetes itself holds dangerous access"
            rows={items.map(({ subject, powers, severity }) => ({
              ...subjectRow(subject),
              detail: joinWords(
                powers.map((title, index) => (index === 0 ? title : uncapitalized(title))),
                2,
              ),
              badge: count(powers.length, "risk"),
              tone: severity,
            }))}
          />
        )}
      </Answered>
    </Card>
  );
}

function Aggregates(): ReactNode {
  const query = useAnswer("role-list", { clusterOnly: true, limit: 300 });
  return (
    <Card icon={Layers} title="Aggregated roles" more="All roles" to={{ screen: "roles" }}>
      <Answered query={query}>
        {({ items, unread }) => (
          <Rows
            unread={unread}
            noun="aggregated role"
            none="No role is aggregated"
            rows={items
              .filter(({ aggregated }) => aggregated)
              .sort((a, b) => b.ruleCount - a.ruleCount)
              .slice(0, ROWS)
              .map((role) => ({
                key: role.name,
                to: toRole(role),
                icon: <KindIcon kind={role.kind} aggregated />,
                name: role.name,
                detail: count(role.feederCount, "direct feeder"),
                badge: count(role.ruleCount, "rule"),
              }))}
          />
        )}
      </Answered>
    </Card>
  );
}

/** One row for all findings of a rule, so that one mistake in many files does not push out the others. */
function findingRow([rule, [first, ...alike]]: [string, Finding[]]): Row | [] {
  if (!first) return [];
  const { object, severity, message } = first;
  return {
    key: rule,
    to: { screen: "findings", params: { q: rule } },
    icon: <SeverityIcon severity={severity} size={14} />,
    name: object.kind === "File" ? shortFileName(object.name) : qualifiedName(object),
    detail: message,
    badge: alike.length > 0 ? `+${alike.length} alike` : undefined,
  };
}

function Findings(): ReactNode {
  const query = useAnswer("lint", { limit: FINDINGS_GROUPED });
  return (
    <Card icon={Stethoscope} title="Findings" more={allOf(query.data)} to={{ screen: "findings" }}>
      <Answered query={query} what="Checking every role and binding">
        {({ items, unread }) => (
          <Rows
            unread={unread}
            noun="finding"
            none="No mistake was found"
            rows={[...groupBy(items, ({ rule }) => rule)].slice(0, ROWS).flatMap(findingRow)}
          />
        )}
      </Answered>
    </Card>
  );
}

function Counts({ summary: { counts, unread } }: { summary: AnswerOf<"summary"> }): ReactNode {
  const of = (amount: number, noun: string, ...lists: readonly string[]): string =>
    countRead(
      amount,
      noun,
      unread.filter((gap) => isInputGap(gap) || lists.includes(listOfGap(gap) ?? gap.type)),
    );
  const parts = [
    of(counts.roles, "role", "clusterroles", "roles"),
    of(counts.bindings, "binding", "clusterrolebindings", "rolebindings"),
    of(counts.serviceAccounts, "service account", "serviceaccounts"),
    of(counts.workloads, "workload", "workloads"),
  ];
  return <p className="muted">{capitalized(parts.join(" · "))}</p>;
}

export function OverviewScreen(): ReactNode {
  const { data: summary } = useAnswer("summary", {});
  const paths = useAnswer("escalations", { target: "cluster-admin", limit: ROWS, each: true, chokePoints: false });
  return (
    <div className="scroll overview">
      <header>
        <h1>Overview</h1>
        {summary && <Counts summary={summary} />}
      </header>
      <div>
        <Standing paths={paths} /> <Paths query={paths} /> <Powerful /> <Aggregates /> <Findings />
      </div>
    </div>
  );
}
