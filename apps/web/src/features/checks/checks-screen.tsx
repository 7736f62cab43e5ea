import type { AnswerOf } from "@rolegraph/questions";
import { CHECK_VERDICTS, verdictOfChecks } from "@rolegraph/reports";
import { useMutation } from "@tanstack/react-query";
import { Download, ListChecks } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Answered } from "../../components/answered.tsx";
import { CheckCard, toPolicyLine } from "../../components/checks/check-card.tsx";
import { addFiles } from "../../components/editor/add-files.ts";
import { FileEditor } from "../../components/editor/file-editor.tsx";
import { SharedText } from "../../components/editor/shared-text.tsx";
import { Problems } from "../../components/problems.tsx";
import { Verdict } from "../../components/verdict.tsx";
import { POLICY_FILE, policyDraft } from "../../data/drafts.ts";
import { useLocalSource, useSource } from "../../data/source.ts";
import { askSource, useAnswer } from "../../data/use-answer.ts";
import { usePolicy } from "../../data/use-policy.ts";
import { useParam } from "../../routing/address.ts";
import { useStore } from "../../routing/store.ts";
import { Button } from "../../ui/controls.tsx";
import { download } from "../../ui/download.ts";
import { Folded } from "../../ui/folded.tsx";
import { ButtonLink } from "../../ui/link.tsx";
import { ScreenHeading } from "../../ui/screen-heading.tsx";
import { Empty, ErrorNotice } from "../../ui/states.tsx";

const FIRST_SHOWN = 6;

const ORDER = Object.keys(CHECK_VERDICTS);

function NoChecks(): ReactNode {
  const source = useSource();
  const start = useMutation({
    mutationFn: async () =>
      addFiles(policyDraft, [{ name: POLICY_FILE, text: (await askSource(source, "starting-policy", {})).text }]),
  });
  const actions = (
    <>
      <button className="button primary" disabled={start.isPending} onClick={() => start.mutate()}>
        Start from today's access
      </button>
      <ButtonLink to={{ screen: "who-can" }}>Make one from Who can</ButtonLink>
      <ErrorNotice error={start.error} />
    </>
  );
  return (
    <Empty icon={ListChecks} title="Prove your own rules" actions={actions}>
      A check says who may, may never or must be able to do something, such as "only SRE reads Secrets in prod-*". It is
      decided over all requests. The same file guards pull requests, with <code>rolegraph check</code>.
    </Empty>
  );
}

function Verdicts({ answer, onMore }: { answer: AnswerOf<"check">; onMore: () => void }): ReactNode {
  const { checks, items, problems } = answer;
  const ordered = checks.toSorted((a, b) => ORDER.indexOf(a.verdict) - ORDER.indexOf(b.verdict));
  return (
    <div className="scroll pad stack">
      <Verdict answer={answer} sentence={verdictOfChecks(answer)} />
      <Problems problems={problems} limit={4} placeOf={toPolicyLine} />
      <ul className="stack" aria-label="Checks">
        <Folded first={100} inList>
          {ordered.map((check, index) => (
            <CheckCard
              key={`${check.name} ${check.verdict === "invalid" ? index : ""}`}
              check={check}
              items={items}
              total={check.violations}
              noun="violation"
              onMore={onMore}
            />
          ))}
        </Folded>
      </ul>
    </div>
  );
}

export function ChecksScreen(): ReactNode {
  const [policy, shared, source] = [usePolicy(), useParam("policy"), useLocalSource()];
  const { files } = useStore(policyDraft);
  const [each, setEach] = useState(FIRST_SHOWN);
  const query = useAnswer("check", policy && { ...policy, each }, source);
  const save = (): void => files.forEach(({ name, text }) => download(name.replace(/^.*\//, ""), text));
  return (
    <div className="pane">
      <ScreenHeading title="Checks">
        {shared === undefined && policy && (
          <Button onClick={save}>
            <Download size={14} aria-hidden /> Save the policy file
          </Button>
        )}
      </ScreenHeading>
      <div className="screen">
        {shared === undefined ? (
          <FileEditor
            draft={policyDraft}
            label="Policy"
            firstName={POLICY_FILE}
            hint="Paste a policy file, or start one on the right."
            marked={policy && query.data?.problems}
          />
        ) : (
          <SharedText
            noun="checks"
            draft={policyDraft}
            shared={{ files: [{ name: POLICY_FILE, text: shared }] }}
            own={{ params: { policy: undefined } }}
          />
        )}
        {policy ? (
          <Answered query={query} what="Deciding the checks">
            {(answer) => <Verdicts answer={answer} onMore={() => setEach(each * 8)} />}
          </Answered>
        ) : (
          <NoChecks />
        )}
      </div>
    </div>
  );
}
