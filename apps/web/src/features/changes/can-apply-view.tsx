import { SubjectField } from "../../components/subject-field.tsx";
import { Unread } from "../../ui/unread.tsx";
import type { ItemOf } from "@rolegraph/questions";
import { count, formatRef, joinWords, keyOf } from "@rolegraph/rbac";
import type { ReactNode } from "react";
import { Answered } from "../../components/answered.tsx";
import { GroupsField, useIdentity } from "../../components/identity-fields.tsx";
import { useAnswer, usePagedAnswer } from "../../data/use-answer.ts";
import { paramsOfSubject } from "../../routing/destinations.ts";
import { Code } from "../../ui/code.tsx";
import { More } from "../../ui/folded.tsx";
import { Ref } from "../../ui/ref.tsx";
import { RuleList } from "../../ui/rule-list.tsx";
import { Notice, Warnings } from "../../ui/states.tsx";
import { ChangeProblems } from "./diff-view.tsx";

const SUBJECTS_SHOWN = 30;
const VERDICTS = { yes: ["good", "Accepted"], no: ["error", "Refused"], unknown: ["warning", "Unknown"] } as const;

function Item({ item }: { item: ItemOf<"can-apply"> }): ReactNode {
  const { verdict, outcome, reasons, missing, namesNothing, spareVerbs, trimmed } = item;
  const [tone, word] = VERDICTS[verdict];
  return (
    <li className="card">
      <div className="stack tight verdict">
        <div className="row">
          <span className={`badge ${tone}`}>{word}</span> <b>{formatRef(item)}</b>{" "}
          {verdict === "yes" && <span className="muted">{outcome}</span>}
        </div>
        {reasons.map((reason) => (
          <p key={reason}>{reason}</p>
        ))}
        {namesNothing.length > 0 && (
          <Notice>No such resource exists, so these can go: {joinWords(namesNothing, 8)}.</Notice>
        )}
        {spareVerbs.map((each) => (
          <Notice key={each}>{each}, so that gives nothing and can go.</Notice>
        ))}
      </div>
      <RuleList rules={missing} mark="missing" />
      {trimmed !== undefined && (
        <details className="verdict">
          <summary>One way out: the role, trimmed to what the writer holds</summary>
          <Code text={trimmed} label="the trimmed role" />
        </details>
      )}
    </li>
  );
}

function WhoMay(): ReactNode {
  const [query, more] = usePagedAnswer("who-can-apply", {}, SUBJECTS_SHOWN);
  return (
    <Answered query={query}>
      {({ items, total, sentence, notes, unread }) => (
        <section className="stack tight" aria-label="Who may apply it">
          <h2 className="lead-sentence">{sentence}</h2>
          <Warnings texts={notes} />
          <Unread gaps={unread} />
          <div className="row wrap" style={{ columnGap: 16 }}>
            {items.map(({ subject }) => (
              <Ref key={keyOf(subject)} to={subject} target={{ params: paramsOfSubject(subject) }} />
            ))}
            <More hidden={total - items.length} onClick={more} />
          </div>
        </section>
      )}
    </Answered>
  );
}

export function CanApplyView(): ReactNode {
  const who = useIdentity();
  const query = useAnswer("can-apply", who);
  return (
    <div className="scroll pad stack">
      <WhoMay />
      <ChangeProblems />
      <div className="fields">
        <SubjectField label="May this user apply it?" placeholder="A user, group or account" stacked />
        <GroupsField />
      </div>
      {who && (
        <Answered query={query}>
          {({ verdict, items, grant, unread }) => (
            <>
              <Notice tone={VERDICTS[verdict][0]}>
                <b role="status">
                  {items.filter(({ allowed }) => allowed).length} of {count(items.length, "object")} would be accepted
                  {verdict === "unknown" && items.length > 0 && ", as far as is known"}.
                </b>
              </Notice>
              <Unread gaps={unread} />
              <ul className="stack tight" aria-label="Verdicts">
                {items.map((item, index) => (
                  <Item key={index} item={item} />
                ))}
              </ul>
              {grant !== undefined && (
                <>
                  <h3>A grant that lets the writer apply the change</h3>
                  <Code text={grant} label="the grant" />
                </>
              )}
            </>
          )}
        </Answered>
      )}
    </div>
  );
}
