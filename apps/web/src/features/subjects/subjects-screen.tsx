import type { ItemOf } from "@rolegraph/questions";
import { count, describeMembers, qualifiedName, subjectOfUser, userNameOf } from "@rolegraph/rbac";
import { Users } from "lucide-react";
import type { ReactNode } from "react";
import { Answered } from "../../components/answered.tsx";
import type { Who } from "../../components/identity-fields.tsx";
import { MembersButton } from "../../components/members/members-dialog.tsx";
import { PagedList } from "../../components/paged-list.tsx";
import { useAnswer, useIsSlice, usePagedAnswer } from "../../data/use-answer.ts";
import { useParams } from "../../routing/address.ts";
import { toSubject, withParams } from "../../routing/destinations.ts";
import { Filter, Toggle } from "../../ui/controls.tsx";
import { Link } from "../../ui/link.tsx";
import { KindIcon } from "../../ui/ref.tsx";
import { Empty } from "../../ui/states.tsx";
import { asOneTabStop, sectionStart } from "../../ui/virtual-list.tsx";
import { IdentityButtons } from "./identity-form.tsx";
import { SubjectDetail, useAccess } from "./subject-detail.tsx";
import "./subjects.css";

const KIND_TITLES = { Group: "Groups", User: "Users", ServiceAccount: "Service accounts" };

function sectionOf({ subject, builtIn, bindingCount }: ItemOf<"subjects">, isWhole: boolean): string {
  return builtIn
    ? "Built in"
    : bindingCount === 0 && subject.kind === "ServiceAccount"
      ? isWhole
        ? "Accounts without a binding"
        : "Accounts, bindings unknown"
      : KIND_TITLES[subject.kind];
}

function SubjectList({ who }: { who: Who }): ReactNode {
  const { q, own } = useParams();
  const [query, more] = usePagedAnswer("subjects", { q, hideBuiltIn: own });
  return (
    <nav className="sidebar" aria-label="Subjects">
      <div className="stack">
        <Filter label="Filter subjects" param="q" />
        <IdentityButtons /> <MembersButton />
        <Toggle param="own">Hide {query.data?.builtIn} built-in</Toggle>
      </div>
      <PagedList
        label="Subjects"
        query={query}
        onMore={more}
        rowHeight={34}
        resetKey={q}
        onKeyDown={asOneTabStop}
        noun="subject"
        filtered={q !== undefined || own}
      >
        {({ subject, bindingCount, groups, members }, index, items) => {
          const detail =
            subject.namespace ??
            (subject.kind === "Group" ? describeMembers(subject.name, members?.length) : groups.join(", "));
          const section = sectionStart(items, index, (each) =>
            sectionOf(each, !query.data?.unread.some(({ resource }) => /bindings$|^input$/.test(resource))),
          );
          const current =
            subject.kind === "Group"
              ? who.user === undefined && who.group[0] === subject.name
              : who.user === userNameOf(subject);

          return (
            <>
              {section && <span className="eyebrow">{section}</span>}
              <Link
                className="entry"
                to={withParams(toSubject(subject), { q, own })}
                current={current}
                title={qualifiedName(subject)}
              >
                <KindIcon kind={subject.kind} />
                <span className="grow clip">
                  {subject.name}
                  {detail && <small className="clip">{detail}</small>}
                </span>
                {bindingCount > 0 && (
                  <span className="count" title={`Named by ${count(bindingCount, "binding")}`}>
                    {bindingCount}
                  </span>
                )}
              </Link>
            </>
          );
        }}
      </PagedList>
    </nav>
  );
}

export function SubjectsScreen(): ReactNode {
  const { user, group, namespace } = useParams();
  const who: Who = { user, group };
  const isSlice = useIsSlice();
  const named = who.user !== undefined || who.group.length > 0;
  const query = useAnswer("subject", named ? who : undefined);
  // Asked for here too, in the scope that will most likely open, so that it need not wait for the heading.
  useAccess(who, named ? (namespace ?? subjectOfUser(who.user ?? "").namespace) : undefined);
  return (
    <div className="screen">
      {!isSlice && <SubjectList who={who} />}
      {named ? (
        <Answered query={query}>
          {(detail) => <SubjectDetail key={JSON.stringify(who)} who={who} detail={detail} />}
        </Answered>
      ) : (
        <>
          <h1 className="hidden">Subjects</h1>
          <Empty icon={Users} title="Choose a subject">
            Pick a group, user or service account to see all that it may do, and why.
          </Empty>
        </>
      )}
    </div>
  );
}
