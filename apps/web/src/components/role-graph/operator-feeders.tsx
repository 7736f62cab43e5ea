/** The feeders that hand an operator's own access to edit or admin. */
import type { AnswerOf, ItemOf } from "@rolegraph/questions";
import { count, joinWords, keyOf, unique } from "@rolegraph/rbac";
import { Cog } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { useAnswer } from "../../data/use-answer.ts";
import { Link, TextLink } from "../../ui/link.tsx";
import { Ref } from "../../ui/ref.tsx";
import { Notice } from "../../ui/states.tsx";
import type { NodeContent } from "./graph-model.ts";

type Item = ItemOf<"operator-feeders">;

const HOLDERS_NAMED = 2;
const TO_PATHS = { screen: "access-graph" } as const;

export function useOperatorFeeders({ role }: AnswerOf<"aggregation">): readonly Item[] {
  const { data, isPlaceholderData } = useAnswer(
    "operator-feeders",
    role.kind === "ClusterRole" ? { role: role.name } : undefined,
  );
  return (isPlaceholderData ? undefined : data?.items) ?? [];
}

export function OperatorMark({ content, items }: { content: NodeContent; items: readonly Item[] }): ReactNode {
  const own = content.type === "role" ? items.filter(({ feeder }) => feeder === content.role.name) : [];
  if (!own[0]) return null;
  const words = `${own[0].feeder} hands the access of ${joinWords(own.map(({ operator }) => operator))} to ${joinWords(own[0].aggregates)}`;
  return (
    <Link className="mark operator" to={TO_PATHS} title={words} aria-label={words}>
      <Cog size={12} aria-hidden />
    </Link>
  );
}

/** For the surest of them. The others are marked in the graph. */
export function OperatorNotice({ items }: { items: readonly Item[] }): ReactNode {
  const first = items.find(({ condition }) => condition === undefined) ?? items[0];
  if (!first) return null;
  const { feeder, aggregates, action, condition, holders, holderCount } = first;
  const others = unique(items.map((each) => each.feeder)).length - 1;
  const named = holders.slice(0, HOLDERS_NAMED);
  return (
    <Notice tone={condition === undefined ? "error" : "warning"} icon={Cog}>
      Through <b>{feeder}</b>, whoever holds {joinWords(aggregates, 2, "or")} can {action}
      {condition !== undefined && ", if a condition holds"}. {named.length > 0 && "That is "}
      {named.map(({ subject }, index) => (
        <Fragment key={keyOf(subject)}>
          {index > 0 && ", "}
          <Ref to={subject} />
        </Fragment>
      ))}
      {holderCount > named.length && ` and ${count(holderCount - named.length, "other")}`}
      {named.length > 0 && ". "}
      {others > 0 && `${count(others, "more feeder is", "more feeders are")} marked. `}
      <TextLink to={TO_PATHS}>See where it leads</TextLink>
    </Notice>
  );
}
