import type { AnswerOf, ItemOf } from "@rolegraph/questions";
import { count, formatRef, groupBy, joinWords, SEVERITIES, unique } from "@rolegraph/rbac";
import { type Line, SEVERITY_TONES, tone, totalsLine } from "./lines.ts";

function linesOf({ rule, severity, object, message, file, line, fix, effect }: ItemOf<"lint">): Line[] {
  return [
    [
      file === undefined ? "" : `${file}:${line ?? 1}: `,
      tone(SEVERITY_TONES[severity], severity),
      " ",
      tone("bold", formatRef(object)),
      tone("dim", ` [${rule}]`),
    ],
    `  ${message}`,
    ...(fix ? [tone("green", `  Fix: ${fix.title}`)] : []),
    ...(effect ? [tone(effect.gains.count > 0 ? "yellow" : "dim", `  With that: ${effect.sentence}`)] : []),
  ];
}

/** Up to so many findings of a rule are each told. */
const TOLD_ONE_BY_ONE = 5;

function foldedLines([first, ...others]: readonly ItemOf<"lint">[]): Line[] {
  const names = unique(others.map(({ object }) => formatRef(object)));
  const more = `  And ${count(others.length, "more", "more")} like it, in ${joinWords(names, 2)}. -o wide lists all.`;
  return first ? [...linesOf(first), tone("dim", more)] : [];
}

export function lintLines(answer: AnswerOf<"lint">, isWide = false): Line[] {
  const counts = SEVERITIES.map((each) => count(answer.counts[each], each));
  const alike = groupBy(answer.items, ({ rule, severity }) => `${rule} ${severity}`);
  const lines = answer.items.flatMap((finding) => {
    const same = alike.get(`${finding.rule} ${finding.severity}`) ?? [];
    return isWide || same.length <= TOLD_ONE_BY_ONE ? linesOf(finding) : same[0] === finding ? foldedLines(same) : [];
  });
  return [...lines, totalsLine(counts, "finding", answer)];
}
