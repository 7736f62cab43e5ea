import { Unread } from "../../ui/unread.tsx";
import type { AnswerOf, ParamsOf } from "@rolegraph/questions";
import {
  count,
  formatRequest,
  formatResource,
  formatUnread,
  isUrlRequest,
  joinResource,
  namespaceOf,
  type Request,
} from "@rolegraph/rbac";
import { FileCode2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Answered } from "../../components/answered.tsx";
import { Grants } from "../../components/proof/grants.tsx";
import { NearMisses } from "../../components/proof/near-misses.tsx";
import { ServerCheck } from "../../components/proof/server-check.tsx";
import { useAnswer } from "../../data/use-answer.ts";
import { useParams } from "../../routing/address.ts";
import { Code } from "../../ui/code.tsx";
import { Button } from "../../ui/controls.tsx";
import { Panel } from "../../ui/panel.tsx";
import { Notice, Warnings } from "../../ui/states.tsx";

function Verdict({
  proof: { verdict, request, superuser, grants, limited, gaps },
}: {
  proof: AnswerOf<"proof">;
}): ReactNode {
  if (verdict === "yes") {
    return (
      <Notice tone="good">
        <b>Allowed</b>{" "}
        {superuser ? "as a member of system:masters, which needs no binding" : `by ${count(grants.length, "grant")}`}.
      </Notice>
    );
  }
  if (verdict === "unknown") {
    return (
      <Notice tone="warning">
        <b>Unknown.</b> Nothing that could be read allows the request{limited.length > 0 && " for every name"}.{" "}
        {formatUnread(gaps)}
      </Notice>
    );
  }
  if (limited.length > 0)
    return (
      <Notice tone="warning">
        <b>Allowed for named objects only.</b>
      </Notice>
    );
  return (
    <Notice>
      <b>Not allowed.</b> No RBAC rule allows {formatRequest(request)}.
    </Notice>
  );
}

/** A grant for named objects is checked with one of its names. Without a name the API server would say no. */
function checkedRequest({ request, limited: [grant] }: AnswerOf<"proof">): Request {
  if (!grant || isUrlRequest(request)) return request;
  return {
    ...request,
    name:
      request.resource === "namespaces" && grant.binding.namespace
        ? grant.binding.namespace
        : grant.rule.resourceNames?.[0],
  };
}

/** The message that the API server would give, which is what Explain starts from. */
function denialOf(user: string, request: Request): string {
  const who = `forbidden: User ${JSON.stringify(user)} cannot ${request.verb}`;
  if (isUrlRequest(request)) return `${who} path ${JSON.stringify(request.path)}`;
  const scope = request.namespace ? `in the namespace "${request.namespace}"` : "at the cluster scope";
  return `${request.resource} is ${who} resource "${joinResource(request)}" in API group "${request.group}" ${scope}`;
}

/** The role that would allow a refused request. It is worked out only on demand. */
function AskForIt({ user, proof: { identity, request } }: { user: string; proof: AnswerOf<"proof"> }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const query = useAnswer(
    "explain",
    isOpen ? { text: denialOf(user, request), user, group: identity.groups } : undefined,
  );
  if (!isOpen) {
    return (
      <div>
        <Button onClick={() => setOpen(true)}>
          <FileCode2 size={14} aria-hidden /> The YAML to ask for
        </Button>
      </div>
    );
  }
  return (
    <Answered query={query}>
      {({ yaml, items: [item] }) => (
        <section className="stack tight" aria-label="The YAML to ask for">
          <Warnings texts={[...(item?.diagnoses.map(({ message }) => message) ?? []), ...(item?.notes ?? [])]} />
          {yaml !== undefined && (
            <p className="muted small">Give this to whoever administers {namespaceOf(request) ?? "the cluster"}.</p>
          )}
          {yaml !== undefined && <Code text={yaml} label="the YAML to ask for" />}
        </section>
      )}
    </Answered>
  );
}

/** Why one cell of a subject's matrix is what it is. */
export function ProofPanel({ who }: { who: Pick<ParamsOf<"proof">, "user" | "group" | "namespace"> }): ReactNode {
  const { "p.verb": verb = "", "p.group": apiGroup, "p.resource": resource, "p.url": url } = useParams();
  const query = useAnswer("proof", { ...who, verb, apiGroup, resource, url });
  return (
    <Panel
      eyebrow={who.namespace ? `Proof, in ${who.namespace}` : "Proof, cluster-wide"}
      title={`${verb} ${url ?? formatResource(apiGroup ?? "", resource ?? "")}`}
    >
      <Answered query={query}>
        {(proof) => (
          <div className="scroll pad stack" tabIndex={0}>
            <Verdict proof={proof} />
            <Grants grants={[...proof.grants, ...proof.limited]} identity={proof.identity} />
            <NearMisses
              misses={proof.nearMisses.filter(({ cause }) => cause !== "name" || proof.limited.length === 0)}
            />
            {proof.allowed && <Unread gaps={proof.unread} />}
            {!proof.allowed && who.user !== undefined && (
              <AskForIt key={formatRequest(proof.request)} user={who.user} proof={proof} />
            )}
            <ServerCheck identity={proof.identity} request={checkedRequest(proof)} />
          </div>
        )}
      </Answered>
    </Panel>
  );
}
