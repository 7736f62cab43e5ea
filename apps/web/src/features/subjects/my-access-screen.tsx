import { isImplicitGroup, joinResource, splitResource } from "@rolegraph/rbac";
import { CircleUser, MessageCircleQuestion } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Answered } from "../../components/answered.tsx";
import type { Who } from "../../components/identity-fields.tsx";
import { useResources, useVerbs } from "../../data/completions.ts";
import { useAnswer } from "../../data/use-answer.ts";
import { useViewer } from "../../data/use-viewer.ts";
import { navigate, useParams } from "../../routing/address.ts";
import { toPanel } from "../../routing/destinations.ts";
import { CompletingField } from "../../ui/completing-field.tsx";
import { ButtonLink } from "../../ui/link.tsx";
import { Empty } from "../../ui/states.tsx";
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
  const [verb, setVerb] = useState("get");
  const open = (typed: string): void => {
    const { resource: type, subresource } = splitResource(typed);
    const [name = "", ...group] = type.split(".");
    navigate(
      toPanel(
        "proof",
        typed.startsWith("/")
          ? { verb, url: typed }
          : { verb, group: group.join("."), resource: joinResource({ resource: name, subresource }) },
      ),
    );
  };
  return (
    <>
      <p className="small muted">
        All that RBAC allows you, and why.
        {hasStandIns && " Of a role or binding that you may not read, the name is hidden."} For the YAML of what you
        lack, choose an empty cell or name a request.
      </p>
      <div className="fields in-a-row">
        <CompletingField label="Verb" value={verb} useOptions={useVerbs} onCommit={setVerb} />
        <CompletingField
          label="Resource"
          placeholder="Such as deployments.apps"
          value=""
          useOptions={useResources}
          onCommit={open}
        />
        <ButtonLink to={{ screen: "explain", params: { ...who, namespace } }}>
          <MessageCircleQuestion size={13} aria-hidden /> Explain a denial
        </ButtonLink>
      </div>
    </>
  );
}

/** The address names the viewer, so that a link to this screen is about its sender, and not about whoever opens it. */
export function MyAccessScreen(): ReactNode {
  const [viewer, { user, group, namespace }] = [useViewer(), useParams()];
  const isOwn = user !== undefined && user === viewer?.user;
  useEffect(() => {
    if (user === undefined && viewer)
      navigate(
        { params: { user: viewer.user, group: viewer.groups.filter((name) => !isImplicitGroup(name)) } },
        "replace",
      );
  }, [user, viewer]);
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
