import type { AnswerOf, ItemOf } from "@rolegraph/questions";
import { count, joinWords, qualifiedName } from "@rolegraph/rbac";
import { noteOnSubject } from "../review.ts";
import { type Line, type Span, table, tone, totalsLine } from "./lines.ts";

function rowOf(item: ItemOf<"subjects">): Span[] {
  const { subject, groups, members, membersUnknown, bindingCount } = item;
  const company = membersUnknown
    ? tone("dim", "members unknown")
    : members
      ? `members: ${joinWords(members, 4)}`
      : groups.length > 0
        ? `in ${joinWords(groups, 4)}`
        : "";
  return [subject.kind, qualifiedName(subject), String(bindingCount), company, tone("yellow", noteOnSubject(item))];
}

export function subjectLines(answer: AnswerOf<"subjects">): Line[] {
  return [
    ...table(["KIND", "SUBJECT", "BINDINGS", "GROUPS OR MEMBERS", ""], answer.items.map(rowOf)),
    totalsLine([count(answer.total, "subject")], "subject", answer),
  ];
}
