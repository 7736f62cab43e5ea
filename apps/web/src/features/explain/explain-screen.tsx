import { SubjectField } from "../../components/subject-field.tsx";
import { Unread } from "../../ui/unread.tsx";
import { DENIAL_EXAMPLE } from "@rolegraph/demo";
import { count } from "@rolegraph/rbac";
import { omittedDenials } from "@rolegraph/reports";
import { MessageCircleQuestion, SearchX } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { Answered } from "../../components/answered.tsx";
import { Examples } from "../../components/editor/examples.tsx";
import { FileEditor } from "../../components/editor/file-editor.tsx";
import { SharedText } from "../../components/editor/shared-text.tsx";
import { GroupsField, useIdentity } from "../../components/identity-fields.tsx";
import { useNamespaces, useResources } from "../../data/completions.ts";
import { logDraft, typingPause } from "../../data/drafts.ts";
import { sizeOf } from "../../data/file-draft.ts";
import { SourceContext, useLocalSource } from "../../data/source.ts";
import { useAnswer } from "../../data/use-answer.ts";
import { useSettled } from "../../data/use-settled.ts";
import { useParam } from "../../routing/address.ts";
import { useStore } from "../../routing/store.ts";
import { Code } from "../../ui/code.tsx";
import { ParamField } from "../../ui/completing-field.tsx";
import { ScreenHeading } from "../../ui/screen-heading.tsx";
import { Empty, Notice } from "../../ui/states.tsx";
import { DenialCard } from "./denial.tsx";
import "./explain.css";

function Results({ text }: { text: string }): ReactNode {
  const [namespace, owner, who] = [useParam("namespace"), useParam("owner"), useIdentity()];
  const query = useAnswer("explain", { text, namespace, owner, ...who });
  return (
    <Answered query={query}>
      {({ items, yaml, commands, omitted, unread }) =>
        items.length === 0 ? (
          <Empty icon={SearchX} title="This text holds no denial from Kubernetes">
            Paste the whole message, with its "is forbidden: User … cannot …".
          </Empty>
        ) : (
          <div className="scroll pad stack">
            <h2 className="lead-sentence" aria-live="polite">
              {count(items.length, "denial")}
            </h2>
            <div className="fields">
              {items.some((item) => item.kind === "hidden") && (
                <SubjectField label="Who was refused" placeholder="A user, group or account" stacked />
              )}
              {items.some((item) => item.kind === "hidden" || item.kind === "escalation") && (
                <ParamField label="Namespace" param="namespace" useOptions={useNamespaces} />
              )}
              {items.some((item) => item.kind === "hidden") && (
                <ParamField label="Owner's resource" param="owner" useOptions={useResources} />
              )}
              <GroupsField />
            </div>
            <Unread gaps={unread} />
            {omitted > 0 && <Notice tone="warning">{omittedDenials({ items, omitted })}</Notice>}
            <ul className="stack" aria-label="Denials">
              {items.map((item) => (
                <DenialCard key={item.text} item={item} />
              ))}
            </ul>
            {yaml !== undefined && (
              <>
                <h3>Manifests to apply</h3>
                <Code text={yaml} label="the manifests to apply" />
              </>
            )}
            {commands.length > 0 && (
              <>
                <h3>Commands to run</h3>
                <Code text={commands.join("\n")} label="the commands to run" />
              </>
            )}
          </div>
        )
      }
    </Answered>
  );
}

export function ExplainScreen(): ReactNode {
  const inBrowser = useLocalSource();
  const { files } = useStore(logDraft);
  const shared = useParam("denials");
  const typed = useSettled(
    useMemo(() => files.map((file) => file.text).join("\n"), [files]),
    typingPause(sizeOf(files)),
  );
  const text = shared ?? typed;
  const example = (
    <Examples draft={logDraft} name="example.log" examples={[{ title: "Try an example", text: DENIAL_EXAMPLE }]} />
  );
  return (
    <div className="pane">
      <ScreenHeading title="Why was it forbidden?" />
      <div className="screen">
        {shared === undefined ? (
          <FileEditor
            draft={logDraft}
            label="Log"
            prose
            firstName="pasted.log"
            hint="Paste an error message or a whole log."
          />
        ) : (
          <SharedText
            noun="messages"
            draft={logDraft}
            shared={{ files: [{ name: "shared.log", text: shared }] }}
            own={{ params: { denials: undefined } }}
          />
        )}
        {/\S/.test(text) ? (
          <SourceContext value={inBrowser}>
            <Results text={text} />
          </SourceContext>
        ) : (
          <Empty icon={MessageCircleQuestion} title="Explain a denial" actions={example}>
            See what is really wrong, and get the fix at that cause. The text stays in this tab.
          </Empty>
        )}
      </div>
    </div>
  );
}
