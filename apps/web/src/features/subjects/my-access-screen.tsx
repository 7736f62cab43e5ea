import { isImplicitGroup } from "@rolegraph/rbac";
import { CircleUser, MessageCircleQuestion } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Answered } from "../../components/answered.tsx";
import { useAnswer } from "../../data/use-answer.ts";
import { useViewer } from "../../data/use-viewer.ts";
import { navigate, useParams } from "../../routing/address.ts";
import { ButtonLink } from "../../ui/link.tsx";
import { Empty } from "../../ui/states.tsx";
import { SubjectDetail } from "./subject-detail.tsx";
import { SubjectsScreen } from "./subjects-screen.tsx";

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
            <p className="row wrap small muted">
              All that RBAC allows you, and why. For what you lack, choose an empty cell, or
              <ButtonLink to={{ screen: "explain", params: { user, group, namespace } }}>
                <MessageCircleQuestion size={13} aria-hidden /> Explain a denial
              </ButtonLink>
            </p>
          </SubjectDetail>
        )}
      </Answered>
    </div>
  );
}
