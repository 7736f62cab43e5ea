import type { ComponentProps } from "react";
import type { AnswerOf } from "@rolegraph/questions";
import { count, formatRef, type Gap, groupBy, hidingGaps, keyOf } from "@rolegraph/rbac";
import { CircleHelp, Eye, KeyRound, type LucideIcon, Pencil } from "lucide-react";
import type { ReactNode } from "react";
import { toSubject, toYaml } from "../../routing/destinations.ts";
import { Folded } from "../../ui/folded.tsx";
import { Link } from "../../ui/link.tsx";
import { OrNone } from "../../ui/or-none.tsx";
import { Ref } from "../../ui/ref.tsx";

type Detail = AnswerOf<"namespace">;
type Holder = Detail["holders"]["items"][number];

const FIRST_SHOWN = 6;

interface CardProps {
  readonly icon: LucideIcon;
  readonly title: string;
  readonly about?: ReactNode;
  readonly children: ReactNode;
}

export function SectionCard({ icon: Icon, title, about, children }: CardProps): ReactNode {
  return (
    <section className="card clipped" aria-label={title}>
      <header className="row">
        <Icon size={15} color="var(--accent)" aria-hidden />
        <h2>{title}</h2>
        <span className="grow clip muted small">{about}</span>
      </header>
      {children}
    </section>
  );
}

export function HolderLine({
  holder,
  namespace,
  where,
}: {
  holder: Holder;
  namespace: string;
  where?: ReactNode;
}): ReactNode {
  const { subject, members, roles, roleCount, allows } = holder;
  return (
    <div className="namespace-row">
      <div className="row wrap">
        <Ref to={where ? { kind: subject.kind, name: subject.name } : subject} target={toSubject(subject, namespace)} />
        {members && <span className="muted small">{members}</span>}
        <span className="row wrap namespace-roles">
          {where}
          {roles.map(({ role, binding }) => (
            <Link key={keyOf(binding)} className="token" to={toYaml(binding)} title={`Through ${formatRef(binding)}`}>
              {role.name}
            </Link>
          ))}
          {roleCount > roles.length && <span className="muted small">and {roleCount - roles.length} more</span>}
        </span>
      </div>
      <p className="muted small">{allows}</p>
    </div>
  );
}

/** The first few of `children`. `unread` tells whether there may be more. */
export function ShortList(props: ComponentProps<typeof OrNone>): ReactNode {
  return props.children.length === 0 ? <OrNone {...props} /> : <Folded first={FIRST_SHOWN}>{props.children}</Folded>;
}

const LEVELS = [
  { level: "administer", icon: KeyRound, title: "Can administer", about: "and grant" },
  { level: "change", icon: Pencil, title: "Can change" },
  { level: "read", icon: Eye, title: "Can only read" },
] as const;

export function LevelCards({
  holders,
  namespace,
  unread,
  inherited,
}: {
  holders: Detail["holders"];
  namespace: string;
  unread: readonly Gap[];
  inherited?: boolean;
}): ReactNode {
  const lines = (level: Holder["level"]): ReactNode[] =>
    holders.items
      .filter((each) => each.level === level)
      .map((each, index) => <HolderLine key={index} holder={each} namespace={namespace} />);
  const rest = holders.items.filter(({ level }) => level === undefined);
  // While something is unread, a reader may hold more.
  const titleOf = (title: string): string => (hidingGaps(unread).length > 0 ? title.replace("only ", "") : title);
  const none = inherited ? undefined : "Nobody who is bound here.";
  const isCut = holders.total > holders.items.length;
  return (
    <>
      <div className="namespace-grid">
        {LEVELS.map(({ level, title, ...card }) => (
          <SectionCard key={level} {...card} title={titleOf(title) + (inherited ? ", cluster-wide" : "")}>
            <ShortList noun="subject" none={isCut ? "None among those that are listed." : none} unread={unread}>
              {lines(level)}
            </ShortList>
          </SectionCard>
        ))}
      </div>
      {[...groupBy(rest, ({ unknown }) => unknown)].map(([unknown, own]) => (
        <SectionCard
          key={String(unknown)}
          icon={CircleHelp}
          title={`Bound${inherited ? " cluster-wide" : ""} to a role ${unknown ? "whose rules are unknown" : "that gives nothing"}`}
        >
          <Folded first={FIRST_SHOWN}>
            {own.map((each, index) => (
              <HolderLine key={index} holder={each} namespace={namespace} />
            ))}
          </Folded>
        </SectionCard>
      ))}
      {isCut && (
        <p className="muted">
          These are the {holders.items.length} strongest of {count(holders.total, "subject")}. Review has all people.
        </p>
      )}
    </>
  );
}
