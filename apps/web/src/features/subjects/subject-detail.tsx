import { Unread } from "../../ui/unread.tsx";
import { type AnswerOf, formatUnbound } from "@rolegraph/questions";
import {
  capitalized,
  countRead,
  formatUnread,
  joinWords,
  keyOf,
  qualifiedName,
  type Subject,
  subjectOfIdentity,
  subjectOfUser,
} from "@rolegraph/rbac";
import { Link2, ScrollText, SearchX, ShieldOff } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Answered } from "../../components/answered.tsx";
import { TableExport } from "../../components/export-menu.tsx";
import type { Who } from "../../components/identity-fields.tsx";
import { readUsage } from "../../data/usage.ts";
import { type Answering, usePagedAnswer } from "../../data/use-answer.ts";
import { navigate, useParam } from "../../routing/address.ts";
import { toPanel, toSubject } from "../../routing/destinations.ts";
import { Filter, Toggle } from "../../ui/controls.tsx";
import { FileButton } from "../../ui/file-button.tsx";
import { Folded } from "../../ui/folded.tsx";
import { ButtonLink, Link } from "../../ui/link.tsx";
import { KindIcon, Ref } from "../../ui/ref.tsx";
import { Nothing, Notice, Warnings } from "../../ui/states.tsx";
import { BindingsPanel } from "./bindings-panel.tsx";
import { Legend, Matrix } from "./matrix.tsx";
import { ProofPanel } from "./proof-panel.tsx";
import { ScopePicker } from "./scope-picker.tsx";
import { SubjectRisksLink, SubjectRisksPanel } from "./subject-risks.tsx";
import { GeneratedRolesPanel, UsageBar, useUsed } from "./usage.tsx";

const MAX_WORKLOADS = 6;
const MAX_MEMBERS = 12;
const ABOUT_LOGS = "Choose or drop an audit log to see which permissions are never used. The log stays in this tab.";

interface HeadingProps {
  readonly who: Who;
  readonly subject: Subject;
  readonly detail: AnswerOf<"subject">;
  readonly settled: boolean;
  readonly children?: ReactNode;
}

/** The audit of the subject waits until its access is `settled`: on a small machine the two would compete. */
function Heading({ who, subject, detail, settled, children }: HeadingProps): ReactNode {
  const { identity, exists, workloads, bindingCount, superuser, unbound, unread, members, membersUnknown, unlisted } =
    detail;
  const unreadBindings = unread.filter(({ resource }) => /bindings$|^input$/.test(resource));
  const groups = identity.groups.filter((group) => subject.kind !== "Group" || group !== subject.name);
  return (
    <header className="heading">
      <div className="row wrap">
        <KindIcon kind={subject.kind} size={18} />
        <h1>{qualifiedName(subject)}</h1>
        <span className="badge">{subject.kind}</span>
        {exists === false && (
          <span
            className="badge warning"
            title="No ServiceAccount of this name was read. Whoever creates it gets this access."
          >
            Account not found
          </span>
        )}
        {membersUnknown && (
          <span className="badge" title="Kubernetes does not know who is in a group. Add a member list.">
            Members unknown
          </span>
        )}
        {unlisted && <span className="badge warning">In no member list</span>}
        {settled && <SubjectRisksLink who={who} />}
        <span className="grow" />
        <FileButton icon={ScrollText} label="Audit log" title={ABOUT_LOGS} onChoose={readUsage} />
        <ButtonLink to={toPanel("bindings")}>
          <Link2 size={13} aria-hidden />{" "}
          {bindingCount === 0 && unreadBindings.length > 0
            ? "Bindings unknown"
            : `${capitalized(countRead(bindingCount, "binding", unreadBindings))} with its groups`}
        </ButtonLink>
      </div>
      <div className="row wrap small facts">
        {groups.length > 0 && (
          <span className="muted">{subject.kind === "Group" ? "Members are also in" : "In groups"}</span>
        )}
        {groups.map((name) => (
          <Link key={name} className="badge" to={toSubject({ kind: "Group", name })}>
            {name}
          </Link>
        ))}
        {workloads.length > 0 && <span className="muted">Runs</span>}
        <Folded first={MAX_WORKLOADS}>
          {workloads.map((workload) => (
            <span key={keyOf(workload)} className="ref">
              <KindIcon kind={workload.kind} size={13} />
              <span className="muted">{workload.kind}</span>
              {workload.name}
            </span>
          ))}
        </Folded>
      </div>
      {children}
      {members && (
        <div className="row wrap small facts" role="group" aria-label="Members">
          <span className="muted">Members</span>
          <Folded first={MAX_MEMBERS}>
            {members.map((user) => (
              <Ref key={user} to={subjectOfUser(user)} />
            ))}
          </Folded>
        </div>
      )}
      {unbound.map(({ subject: named, meant }) => (
        <Notice key={keyOf(named)}>
          {formatUnbound({ subject: named })}{" "}
          {meant ? (
            <>
              Did you mean {meant.kind} <Ref to={meant} />?
            </>
          ) : unreadBindings.length > 0 ? (
            formatUnread(unreadBindings)
          ) : (
            "This subject has only the permissions of the groups above."
          )}
        </Notice>
      ))}
      {superuser && (
        <Notice tone="warning">The API server allows system:masters everything, whatever the bindings say.</Notice>
      )}
    </header>
  );
}

export function useAccess(
  who: Who,
  namespace: string | undefined,
): { query: Answering<"access">; more: () => void; q?: string; local: boolean } {
  const [q, local] = [useParam("filter"), useParam("local") && namespace !== ""];
  const [query, more] = usePagedAnswer(
    "access",
    namespace === undefined ? undefined : { ...who, namespace, q, local, grants: false },
  );
  return { query, more, q, local };
}

export function SubjectDetail({ who, detail, children }: Pick<HeadingProps, "who" | "detail" | "children">): ReactNode {
  const subject = subjectOfIdentity({ user: who.user, groups: who.group });
  const used = useUsed(who);
  const { scopes } = detail;
  const home = scopes.find(({ namespaces }) => namespaces.includes(subject.namespace ?? ""))
    ? subject.namespace
    : undefined;
  const namespace = useParam("namespace") ?? home ?? scopes[0]?.namespaces[0] ?? "";
  // The scope that opened goes into the address, or a live change of the bindings would move an open proof to another.
  useEffect(() => navigate({ params: { namespace } }, "replace"), [namespace]);
  const panel = useParam("panel");
  const { query, more, q, local } = useAccess(who, namespace);
  const [settled, setSettled] = useState(false);
  if (!settled && !query.isPending) setSettled(true);
  const alike =
    scopes.find(({ namespaces }) => namespaces.includes(namespace))?.namespaces.filter((name) => name !== namespace) ??
    [];

  return (
    <div className="pane">
      <Heading who={who} subject={subject} detail={detail} settled={settled}>
        {children}
      </Heading>
      <UsageBar who={who} />
      <ScopePicker scopes={scopes} namespace={namespace} />
      <div className="toolbar">
        <h2>{namespace === "" ? "In every namespace, and on the cluster" : `In ${namespace}`}</h2>
        <span className="muted small grow clip">{alike.length > 0 && `The same in ${joinWords(alike, 3)}`}</span>
        {namespace !== "" && <Toggle param="local">Hide what is held cluster-wide</Toggle>}
        <Filter label="Filter resources" param="filter" />
        <TableExport question="access" params={{ ...who, namespace, q, local, grants: true }} />
      </div>
      {Boolean(query.data?.notes.length) && (
        <div className="toolbar">
          <Warnings texts={query.data?.notes ?? []} />
        </div>
      )}
      <Answered query={query}>
        {(access) =>
          access.total > 0 ? (
            <>
              <Matrix access={access} used={used} onMore={more} resetKey={namespace + (q ?? "")} />
              <Unread gaps={access.unread} />
              <Legend unknown={access.gaps.length > 0} usage={used !== undefined} />
            </>
          ) : q ? (
            <Nothing
              noun="matching permission"
              unread={access.unread}
              icon={SearchX}
              title="No resource matches the filter"
            >
              No rule of this subject allows anything on such a resource here.
            </Nothing>
          ) : (
            <Nothing
              noun="permission"
              unread={access.unread}
              icon={ShieldOff}
              title={local ? "No RoleBinding gives anything here" : "No RBAC rule allows anything here"}
            >
              Choose another scope above, or look at the subject's bindings.
            </Nothing>
          )
        }
      </Answered>
      {panel === "proof" && <ProofPanel who={{ ...who, namespace }} />}
      {panel === "risks" && <SubjectRisksPanel who={who} title={qualifiedName(subject)} />}
      {panel === "least" && <GeneratedRolesPanel who={who} title={qualifiedName(subject)} />}
      {panel === "bindings" && <BindingsPanel who={who} title={qualifiedName(subject)} />}
    </div>
  );
}
