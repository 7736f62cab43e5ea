import { count, keyOf, type Subject } from "@rolegraph/rbac";
import { ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { type Answering, useAnswer } from "../../data/use-answer.ts";
import { useBaseline } from "../../data/use-baseline.ts";
import type { Destination } from "../../routing/address.ts";
import { withParams } from "../../routing/destinations.ts";
import { Link, TextLink } from "../../ui/link.tsx";
import { Nothing } from "../../ui/states.tsx";
import { Answered } from "../answered.tsx";
import { AskToPlan, useIsPlanWanted } from "./planning.tsx";
import "./risks.css";

const SHOWN = 5;

export function toTriaged(subject: Subject): Destination {
  return withParams({ screen: "risks", params: { subject: keyOf(subject) } }, { panel: "risks" });
}

export const TO_PLAN: Destination = { screen: "access-graph" };

export function useFirstFixes(): Answering<"fix"> {
  const { baseline, source } = useBaseline();
  return useAnswer("fix", useIsPlanWanted() ? { baseline, limit: SHOWN } : undefined, source);
}

/** The first edits of the plan. Each leads to its proof, beside the graph. */
export function FirstFixes(): ReactNode {
  const query = useFirstFixes();
  if (!useIsPlanWanted()) return <AskToPlan />;
  return (
    <Answered query={query} what="Planning the fixes">
      {({ items, total, stuck, unread }) =>
        total === 0 ? (
          <Nothing icon={ShieldCheck} title="There is no edit to make" noun="edit to make" unread={unread}>
            {stuck > 0
              ? `${count(stuck, "subject has", "subjects have")} a way that no edit here can close.`
              : "Only administrators and add-ons have dangerous access."}{" "}
            <TextLink to={TO_PLAN}>See who</TextLink>
          </Nothing>
        ) : (
          <ol className="fixes">
            {items.map(({ id, title, closes = [], effect }, at) => (
              <li key={id}>
                <Link className="entry" to={withParams(TO_PLAN, { open: id })}>
                  <span className={`badge ${closes[0]?.severity ?? "error"}`}>{at + 1}</span>
                  <span className="grow">
                    <b>{title}</b>
                    <small>{effect.sentence}</small>
                  </span>
                </Link>
              </li>
            ))}
            {total > items.length && (
              <li className="more">
                <TextLink to={TO_PLAN}>and {count(total - items.length, "more edit")}</TextLink>
              </li>
            )}
          </ol>
        )
      }
    </Answered>
  );
}
