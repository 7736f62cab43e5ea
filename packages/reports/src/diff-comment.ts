import type { AnswerOf } from "@rolegraph/questions";
import { count, formatRef, formatRoute, formatRule, partialWarning, type PolicyRule } from "@rolegraph/rbac";
import { markdownCode, markdownText, toMarkdown } from "./tables.ts";

/** A comment on GitHub holds 65,536 characters. */
const MAX_CHARS = 60_000;
const MAX_ROWS = 25;

function rulesBlock({ gained, lost }: { gained: readonly PolicyRule[]; lost: readonly PolicyRule[] }): string {
  const lines = [...gained.map((rule) => `+ ${formatRule(rule)}`), ...lost.map((rule) => `- ${formatRule(rule)}`)];
  const shown = [
    ...lines.slice(0, MAX_ROWS),
    ...(lines.length > MAX_ROWS ? [`  and ${count(lines.length - MAX_ROWS, "more rule")}`] : []),
  ];
  // Each line starts with a mark of ours, so none can close the fence.
  return `\`\`\`diff\n${shown.map((line) => line.replace(/[\r\n]+/g, " ")).join("\n")}\n\`\`\``;
}

function riskBlocks(verb: string, { risks, paths }: AnswerOf<"diff-risks">["opened"]): string[] {
  if (risks.total + paths.total === 0) return [];
  const lines = [
    ...risks.items.slice(0, MAX_ROWS).map(({ title, message }) => `- ${title}. ${markdownText(message)}`),
    ...paths.items
      .slice(0, MAX_ROWS)
      .map(({ subject, summary }) => `- ${markdownCode(formatRef(subject))} ${summary}.`),
  ];
  return [`**${verb} ${count(risks.total, "risk")} and ${count(paths.total, "escalation path")}**`, lines.join("\n")];
}

/** The difference as a comment for a pull request. */
export function diffComment(
  { sentence, items, roles, outcomes, hints, partial, unread }: AnswerOf<"diff-groups">,
  changes: AnswerOf<"diff-risks">,
): string {
  const warning = partialWarning(changes) ?? partialWarning({ partial, unread });
  const blocks = [
    "### RBAC changes",
    markdownText(sentence),
    ...(warning ? [`**${markdownText(warning)}**`] : []),
    ...hints
      .slice(0, MAX_ROWS)
      .map(({ object, message }) => `- ${markdownCode(formatRef(object))}: ${markdownText(message)}`),
    ...outcomes
      .filter(({ reason }) => reason)
      .map((each) => `- ${markdownCode(formatRef(each))} is ${each.outcome}. ${each.reason ?? ""}`),
    ...riskBlocks("Opens", changes.opened),
    ...riskBlocks("Closes", changes.closed),
    ...items.map((group) => {
      const rows = group.members
        .slice(0, MAX_ROWS)
        .map(({ subject, namespace = "cluster-wide", gainedBy, lostBy }) => [
          formatRef(subject),
          namespace,
          [...gainedBy, ...lostBy].map(formatRoute).join("; "),
        ]);
      const more = group.memberCount > rows.length ? `\nAnd ${group.memberCount - rows.length} more.\n` : "";
      return `${toMarkdown({ header: ["Subject", "Where", "Through"], rows })}${more}\n${rulesBlock(group)}`;
    }),
    ...(roles.length > 0 ? [`#### ${count(roles.length, "role changes", "roles change")}`] : []),
    ...roles.map((role) => `${markdownCode(formatRef(role))}\n\n${rulesBlock(role)}`),
  ];
  let room = MAX_CHARS;
  const fitting = blocks.filter((block) => (room -= block.length + 2) > 0);
  return `${[...fitting, ...(fitting.length < blocks.length ? ["**The rest does not fit a comment.** `rolegraph diff` shows all."] : [])].join("\n\n")}\n`;
}
