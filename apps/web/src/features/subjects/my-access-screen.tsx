import { useSource } from "../../data/source.ts";
import { RequestFields, type TypedRequest } from "../../components/request-fields.tsx";
import { useMutation } from "@tanstack/react-query";
import { isImplicitGroup, isUrlRequest, joinResource, splitResource } from "@rolegraph/rbac";
import { CircleUser, MessageCircleQuestion } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { Answered } from "../../components/answered.tsx";
import type { Who } from "../../components/identity-fields.tsx";
import { askSource, useAnswer } from "../../data/use-answer.ts";
import { useViewer } from "../../data/use-viewer.ts";
import { navigate, useParams } from "../../routing/address.ts";
import { toPanel } from "../../routing/destinations.ts";
import { ButtonLink } from "../../ui/link.tsx";
import { Empty, ErrorNotice, Warnings } from "../../ui/states.tsx";
import { SubjectDetail } from "./subject-detail.tsx";
import { SubjectsScreen } from "./subjects-screen.tsx";

/** A resource of which nothing is held has no row in the matrix, so any request can be typed. */
function AskForMore({
  who,
  namespace,
  hasStandIns,
}: {
  who: Who;
  namespace: string | undefined;
  hasStandIns: boolean;
}): ReactNode {
  const [typed, setTyped] = useState<TypedRequest>({ verb: "get" });
  const source = useSource();
  const {
    mutate,
    data: notes = [],
    error,
  } = useMutation({
    async mutationFn({ verb = "get", resource: text }: TypedRequest) {
      if (text === undefined) return [];
      const asked = { ...who, verb, ...(text.startsWith("/") ? { resource: text } : splitResource(text)) };
      const { request, notes: remarks } = await askSource(source, "can-i", { ...asked, namespace });
      const row = isUrlRequest(request)
        ? { url: request.path }
        : { group: request.group, resource: joinResource(request) };
      navigate(toPanel("proof", { verb, ...row }));
      return remarks;
    },
  });
  const ask = (request: TypedRequest): void => {
    setTyped(request);
    mutate(request);
  };
  return (
    <>
      <p className="small muted">
        All that RBAC allows you, and why.
        {hasStandIns && " Of a role or binding that you may not read, the name is hidden."} For the YAML of what you
        lack, choose an empty cell or name a request.
      </p>
      <div className="fields in-a-row">
        <RequestFields value={typed} onChange={ask} />
        <ButtonLink to={{ screen: "explain", params: { ...who, namespace } }}>
          <MessageCircleQuestion size={13} aria-hidden /> Explain a denial
        </ButtonLink>
      </div>
      <ErrorNotice error={error} />
      <Warnings texts={notes} />
    </>
  );
}

/** The address names the viewer, so that a link to this screen is about its sender, and not about whoever opens it. */
export function MyAccessScreen(): ReactNode {
  const [viewer, { user, group, namespace }] = [useViewer(), useParams()];
  const isOwn = user !== undefined && user === viewer?.user;
  // The viewer's groups are those of the present sign-in, whatever an older address says.
  const own = useMemo(() => viewer?.groups.filter((name) => !isImplicitGroup(name)) ?? [], [viewer]);
  useEffect(() => {
    if (viewer && (user === undefined || (isOwn && group.join("\n") !== own.join("\n"))))
      navigate({ params: { user: viewer.user, group: own } }, "replace");
  }, [user, isOwn, viewer, own, group]);
  const query = useAnswer("subject", isOwn ? { user, group } : undefined);
  if (user !== undefined && !isOwn) return <SubjectsScreen />;
  if (!viewer) {
    return (
      <>
        <h1 className="hidden">My access</h1>
        <Empty
          icon={CircleUser}
          title="Nobody is signed in here"
          actions={<ButtonLink to={{ screen: "subjects" }}>Choose a subject</ButtonLink>}
        >
          My access needs a live cluster, on a server that knows its viewers.
        </Empty>
      </>
    );
  }
  return (
    <div className="screen">
      <Answered query={query}>
        {(detail) => (
          <SubjectDetail who={{ user, group }} detail={detail}>
            <AskForMore who={{ user, group }} namespace={namespace} hasStandIns={detail.partial} />
          </SubjectDetail>
        )}
      </Answered>
    </div>
  );
}
