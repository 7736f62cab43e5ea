import type { AnswerOf, ItemOf } from "@rolegraph/questions";
import { count, groupBy, keyOf, type ObjectRef } from "@rolegraph/rbac";
import { describeClosed, describeNeed, describeReach, notesOnPlan, REMAINING_TITLES } from "@rolegraph/reports";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Answered } from "../../components/answered.tsx";
import { AskToPlan } from "../../components/risks/planning.tsx";
import { SourceLink } from "../../components/source-link.tsx";
import type { Answering } from "../../data/use-answer.ts";
import { navigate, useParams } from "../../routing/address.ts";
import { Folded } from "../../ui/folded.tsx";
import { WhyLink } from "../../ui/link.tsx";
import { Ref } from "../../ui/ref.tsx";
import { RuleList } from "../../ui/rule-list.tsx";
import { TakeAway } from "./take-away.tsx";

import "./fix-plan.css";

type Plan = AnswerOf<"fix">;
type OnPoint = (objects: readonly ObjectRef[] | undefined) => void;

function Proof({ item: { effect, caveats, objects } }: { item: ItemOf<"fix"> }): ReactNode {
  return (
    <div className="stack tight proof">
      <Folded first={2}>
        {effect.losses.first.map(({ subject, namespace, rules }) => (
          <div key={`${keyOf(subject)}/${namespace ?? ""}`}>
            <Ref to={subject} />{" "}
            <span className="muted">loses {namespace === undefined ? "cluster-wide" : `in ${namespace}`}</span>
            <RuleList rules={rules} mark="lost" />
          </div>
        ))}
      </Folded>
      {caveats.map((text) => (
        <p key={text} className="caveat">
          <TriangleAlert size={13} aria-label="Check first" /> {text}
        </p>
      ))}
      <Folded first={3}>
        {objects.flatMap((each) => (each.source ? <SourceLink key={keyOf(each)} source={each.source} /> : []))}
      </Folded>
    </div>
  );
}

function Edit({ item, onPoint }: { item: ItemOf<"fix">; onPoint: OnPoint }): ReactNode {
  const { skip, open } = useParams();
  const { id, title, effect, objects } = item;
  const choose = (isChosen: boolean): void =>
    navigate(
      { params: { skip: isChosen ? skip.filter((each) => each !== id) : [...skip, id], expand: [] } },
      "replace",
    );
  return (
    <li className="stack tight" onPointerEnter={() => onPoint(objects)} onFocus={() => onPoint(objects)}>
      <label>
        <input type="checkbox" checked={!skip.includes(id)} onChange={({ target }) => choose(target.checked)} />
        <b>{title}</b>
      </label>
      <p>{describeNeed(item)[0]}</p>
      <p className="muted">{effect.sentence}</p>
      <WhyLink id={id} open={open === id} aria-label={`Why: ${title}`} />
      {open === id && <Proof item={item} />}
    </li>
  );
}

function Remaining({ plan: { remaining } }: { plan: Plan }): ReactNode {
  return [...groupBy(remaining.items, ({ type }) => type)].map(([type, own]) => (
    <details key={type} open={type === "stuck"}>
      <summary>
        {REMAINING_TITLES[type]}{" "}
        <span className="muted">
          {own.length}
          {remaining.total > remaining.items.length && "+"}
        </span>
      </summary>
      {own.map((each) => (
        <p key={keyOf(each.subject)} className="muted">
          <Ref to={each.subject} /> {each.message} <b>{describeReach(each)}</b>
        </p>
      ))}
    </details>
  ));
}

/** Without a query, it offers to plan. */
export function FixPlan({ query, onPoint }: { query?: Answering<"fix">; onPoint: OnPoint }): ReactNode {
  if (!query)
    return (
      <aside className="sidebar fix-plan" aria-label="Plan of fixes">
        <AskToPlan />
      </aside>
    );
  return (
    <aside className="sidebar fix-plan" aria-label="Plan of fixes">
      <Answered query={query} what="Planning the fixes">
        {(plan) => (
          <>
            <header className="stack tight">
              <h2>{plan.total === 0 ? "No edit to make" : `Plan of ${count(plan.total, "edit")}`}</h2>
              {plan.total > 0 && (
                <p className="muted" role="status">
                  {describeClosed(plan.closes)[0] ?? "The ticked edits close no way by themselves."}
                </p>
              )}
            </header>
            <div className="scroll" tabIndex={0} role="group" aria-label="Edits, and what remains">
              <ol onPointerLeave={() => onPoint(undefined)} onBlur={() => onPoint(undefined)}>
                {plan.items.map((item) => (
                  <Edit key={item.id} item={item} onPoint={onPoint} />
                ))}
              </ol>
              <Remaining plan={plan} />
              {!plan.minimal && <p className="muted">{notesOnPlan(plan).at(-1)}</p>}
            </div>
            {plan.items.some(({ skipped }) => !skipped) && <TakeAway />}
          </>
        )}
      </Answered>
    </aside>
  );
}
