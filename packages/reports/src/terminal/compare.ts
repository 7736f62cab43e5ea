import type { AnswerOf } from "@rolegraph/questions";
import { formatRef, formatRule, noneRead, type PolicyRule } from "@rolegraph/rbac";
import { type Line, tone } from "./lines.ts";

export function compareLines({ items, both, unread }: AnswerOf<"compare">): Line[] {
  const part = (title: string, rules: readonly PolicyRule[]): Line[] => [
    tone("bold", title),
    ...(rules.length > 0 ? rules.map(formatRule) : [noneRead("Nothing.", "rule", unread)]).map((text) => `  ${text}`),
  ];
  return [...items.flatMap((side) => part(`Only ${formatRef(side)}`, side.only)), ...part("Both", both)];
}
