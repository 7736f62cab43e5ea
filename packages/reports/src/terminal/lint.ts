import type { AnswerOf, ItemOf } from "@rolegraph/questions";
import { count, formatRef, SEVERITIES } from "@rolegraph/rbac";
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

export function lintLines(answer: AnswerOf<"lint">): Line[] {
  const counts = SEVERITIES.map((each) => count(answer.counts[each], each));
  return [...answer.items.flatMap(linesOf), totalsLine(counts, "finding", answer)];
}
