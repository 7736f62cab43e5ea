import type { ParamsOf } from "@rolegraph/questions";
import { Unlink } from "lucide-react";
import type { ReactNode } from "react";
import { PagedList } from "../../components/paged-list.tsx";
import { usePagedAnswer } from "../../data/use-answer.ts";
import { Panel } from "../../ui/panel.tsx";
import { Ref } from "../../ui/ref.tsx";

export function BindingsPanel({ who, title }: { who: ParamsOf<"subject">; title: string }): ReactNode {
  const [query, more] = usePagedAnswer("subject-bindings", who);
  return (
    <Panel eyebrow="Bindings of" title={title}>
      <PagedList
        label="Bindings"
        query={query}
        onMore={more}
        rowHeight={54}
        noun="binding"
        none={{ icon: Unlink, title: "No binding names this subject or its groups" }}
      >
        {({ subject, binding, role, roleState }) => (
          <div className="bound-subject">
            <Ref to={binding} />
            <div className="row wrap small">
              <span className="muted">gives</span> <Ref to={role} />
              {roleState !== "present" && (
                <span className="badge warning">{roleState === "missing" ? "Missing" : "Not readable"}</span>
              )}
              {subject.kind === "Group" && (
                <>
                  <span className="muted">to</span> <Ref to={subject} />
                </>
              )}
            </div>
          </div>
        )}
      </PagedList>
    </Panel>
  );
}
