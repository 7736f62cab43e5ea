import { Unread } from "../../ui/unread.tsx";
import type { AnswerOf, ItemOf, ParamsOf } from "@rolegraph/questions";
import {
  capitalized,
  count,
  countRead,
  describeAccessPolicy,
  formatRequest,
  identityOf,
  isUrlRequest,
  joinResource,
  joinWords,
  keyOf,
  moreSubjectsRead,
  quoted,
  type Request,
  signedIn,
  unique,
  userNameOf,
} from "@rolegraph/rbac";
import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { TableExport } from "../../components/export-menu.tsx";
import { Grants } from "../../components/proof/grants.tsx";
import { ServerCheck } from "../../components/proof/server-check.tsx";
import { PathGraph } from "../../components/risks/path-graph.tsx";
import { useIsSlice } from "../../data/use-answer.ts";
import { useParam } from "../../routing/address.ts";
import { toRole, toSubject } from "../../routing/destinations.ts";
import { Filter, Toggle } from "../../ui/controls.tsx";
import { TextLink, WhyLink } from "../../ui/link.tsx";
import { Ref } from "../../ui/ref.tsx";
import { Nothing, Notice, Warnings } from "../../ui/states.tsx";
import { sectionStart, VirtualList } from "../../ui/virtual-list.tsx";
import { MakeCheck } from "./make-check.tsx";

type Item = ItemOf<"who-can"> & { readonly names?: readonly string[] };

function sectionOf({ names, builtIn, steps }: Item): string {
  return names
    ? "Only for certain names"
    : builtIn
      ? "Through Kubernetes' own bindings"
      : steps
        ? "Can get there by steps"
        : "Allowed";
}

/** A member takes the steps of their group, which are drawn once, for the group. */
function IndirectRow({ item: { subject, through, steps = [] }, request }: { item: Item; request: Request }): ReactNode {
  if (through === undefined) {
    const title = isUrlRequest(request) ? formatRequest(request) : `${request.verb} ${joinResource(request)}`;
    return <PathGraph path={{ subject, target: "request", title, steps }} />;
  }
  return (
    <div className="holder holder-row">
      <Ref to={subject} />
      <span className="muted">{count(steps.length, "step")}, as a member of</span>
      <Ref to={{ kind: "Group", name: through }} />
    </div>
  );
}

function HolderRow({ item, request }: { item: Item; request: Request }): ReactNode {
  const { subject, through, grants, superuser, names, bindingCount, members } = item;
  const id = keyOf(subject) + (names ? "/named" : "");
  const open = useParam("open") === id;
  const scopes = unique(grants.map(({ binding }) => binding.namespace ?? ""));
  const everywhere = superuser === true || scopes.includes("");
  const roles = [...new Map(grants.map((grant) => [keyOf(grant.role), grant])).values()];
  const checked = isUrlRequest(request)
    ? request
    : {
        ...request,
        namespace: request.namespace ?? (everywhere ? undefined : scopes[0]),
        name: names?.[0] ?? request.name,
      };

  return (
    <div className={`holder ${open ? "open" : ""}`}>
      <div className="holder-row">
        <span>
          <Ref to={subject} target={toSubject(subject, everywhere ? "" : scopes[0])} />{" "}
          {members && <span className="muted small">{members}</span>}
        </span>
        <span>
          {everywhere ? (
            <span className="badge warning">Cluster-wide</span>
          ) : (
            <span>in {bindingCount ? `${scopes.slice(0, 2).join(", ")} and more` : joinWords(scopes, 2)}</span>
          )}
          {names && <span className="muted"> only {joinWords(quoted(names), 3)}</span>}
        </span>
        <span className="row wrap">
          {through !== undefined && <Ref to={{ kind: "Group", name: through }} />}
          {superuser && <span className="muted">always allowed</span>}
          {roles.slice(0, 2).map(({ role, origin }) => (
            <span key={keyOf(role)}>
              <Ref
                to={role}
                aggregated={origin.name !== role.name}
                target={toRole(role, origin.name === role.name ? undefined : origin.name)}
              />
              {origin.name !== role.name && <span className="muted small"> ← {origin.name}</span>}
            </span>
          ))}
          {roles.length > 2 && <span className="muted small">and {count(roles.length - 2, "more role")}</span>}
        </span>
        <WhyLink id={id} open={open} aria-label={`Why ${subject.name}`} />
      </div>
      {open && (
        <div className="stack holder-proof">
          {superuser && <p>The API server allows system:masters everything before it looks at any binding.</p>}
          <Grants grants={grants} identity={subject.kind === "User" ? signedIn(subject.name) : undefined} />
          {bindingCount && (
            <p className="muted">
              These are the first of {count(bindingCount, "binding")}. Name a namespace to see its own.
            </p>
          )}
          <ServerCheck
            identity={through === undefined ? identityOf(subject) : signedIn(userNameOf(subject), [through])}
            request={checked}
          />
        </div>
      )}
    </div>
  );
}

interface AllowedSubjectsProps {
  readonly answer: AnswerOf<"who-can">;
  readonly asked: ParamsOf<"who-can">;
  readonly anywhere: boolean;
  readonly onMore: () => void;
}

export function AllowedSubjects({ answer, asked, anywhere, onMore }: AllowedSubjectsProps): ReactNode {
  const { request, notes, unread, limited, total, counts, equivalents, builtIn, outsideRbac } = answer;
  const isSlice = useIsSlice();
  const complete = answer.items.length === total;
  const own = answer.items.filter((item) => !item.builtIn);
  const items: readonly Item[] = complete
    ? [...own, ...limited.items, ...answer.items.slice(own.length)]
    : answer.items;
  const words = anywhere ? formatRequest(request).replace(/ cluster-wide$/, "") : formatRequest(request);
  return (
    <>
      <div className="toolbar">
        <h2 aria-live="polite">
          {capitalized(countRead(counts.allowed, "subject", unread))} may {words}
        </h2>
        {counts.limited > 0 && <span className="muted">and {counts.limited} for certain names only</span>}
        {counts.indirect !== undefined && (
          <span className="badge warning">{moreSubjectsRead(counts.indirect, unread)} can get there</span>
        )}
        {total < counts.allowed + (counts.indirect ?? 0) && <span className="badge accent">{total} shown</span>}
        <span className="grow" />
        {!isSlice && <Toggle param="indirect">Also by escalation</Toggle>}
        <Toggle param="own">Hide {builtIn} built-in</Toggle>
        <Filter label="Filter subjects" param="q" />
        {!isSlice && <MakeCheck request={request} />}
        <TableExport question="who-can" params={asked} />
      </div>
      {notes.length + equivalents.length + outsideRbac.length > 0 && (
        <div className="toolbar">
          <Warnings
            texts={[...notes, ...outsideRbac.map(({ user, policy }) => `${describeAccessPolicy(user, policy)}.`)]}
          />
          {equivalents.map(({ verb, message }) => (
            <Notice key={verb}>
              {message} <TextLink to={{ params: { verb, open: undefined } }}>Who can {verb}</TextLink>
            </Notice>
          ))}
        </div>
      )}
      {items.length === 0 ? (
        <Nothing noun="matching subject" unread={unread} icon={SearchX} title="No subject is left to show">
          Clear the filter, or show the built-in ones.
        </Nothing>
      ) : (
        <VirtualList
          label="Subjects"
          items={items}
          total={total + limited.total}
          onMore={onMore}
          rowHeight={41}
          resetKey={words}
        >
          {(item, index) => {
            const section = sectionStart(items, index, sectionOf);
            return (
              <>
                {section && <div className="table-section">{section}</div>}
                {item.steps ? (
                  <IndirectRow item={item} request={request} />
                ) : (
                  <HolderRow item={item} request={request} />
                )}
              </>
            );
          }}
        </VirtualList>
      )}
      {items.length > 0 && <Unread gaps={unread} />}
    </>
  );
}
