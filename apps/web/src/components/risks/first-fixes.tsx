import { Button } from "../../ui/controls.tsx";
import { Store, useStore } from "../../routing/store.ts";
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
import "./risks.css";

const SHOWN = 5;

export function toTriaged(subject: Subject): Destination {
  return withParams({ screen: "risks", params: { subject: keyOf(subject) } }, { panel: "risks" });
}

export const TO_PLAN: Destination = { screen: "access-graph" };

/** Beyond so many roles and bindings a plan takes seconds, and would keep the other audits waiting. */
const PLANNED_UNASKED = 5000;
const askedFor = new Store<string | undefined>(undefined);

export function useFirstFixes(): { query: Answering<"fix">; ask?: () => void } {
  const { baseline, source } = useBaseline();
  const { roles = Infinity, bindings = 0 } = useAnswer("summary", {}).data?.counts ?? {};
  const isWanted = useStore(askedFor) === source.key || roles + bindings <= PLANNED_UNASKED;
  const query = useAnswer("fix", isWanted ? { baseline, limit: SHOWN } : undefined, source);
  return { query, ask: isWanted ? undefined : () => askedFor.set(source.key) };
}

/** The first edits of the plan. Each leads to its proof, beside the graph. */
export function FirstFixes(): ReactNode {
  const { query, ask } = useFirstFixes();
  if (ask)
    return (
      <p className="pad">
        <Button onClick={ask}>Plan the fixes</Button>{" "}
        <span className="muted">On a cluster of this size, that takes some seconds.</span>
      </p>
    );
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
