import { periodOf } from "@rolegraph/audit";
import type { AnswerOf } from "@rolegraph/questions";
import { count, groupBy, joinWords, uncapitalized } from "@rolegraph/rbac";
import { lastUseOfRow, noteOnRow, remarksOnReview, RISK_LEVELS, sectionOfRow, throughOfRow } from "../review.ts";
import { type Line, SEVERITY_TONES, tone, totalsLine } from "./lines.ts";

function rowLines({ items, by }: AnswerOf<"access-review">): Line[] {
  return [...groupBy(items, (row) => sectionOfRow(row, by))].flatMap(([title, rows]): Line[] => [
    tone("bold", title),
    ...rows.flatMap((row): Line[] => [
      [
        `  ${by === "person" ? "" : `${sectionOfRow(row, "person")}: `}${row.role.name} ${row.namespace === undefined ? "cluster-wide" : `in ${row.namespace}`}`,
        row.through === undefined ? "" : `, through ${throughOfRow(row)}`,
        row.risk
          ? tone(SEVERITY_TONES[row.risk], `  ${RISK_LEVELS[row.risk]}: ${joinWords(row.risks.map(uncapitalized), 1)}`)
          : "",
        row.lastUse === undefined ? "" : `  last use: ${lastUseOfRow(row)}`,
        tone("yellow", `  ${noteOnRow(row)}`.trimEnd()),
      ],
      tone("dim", `    ${row.allows}`),
    ]),
    "",
  ]);
}

export function reviewLines(answer: AnswerOf<"access-review">): Line[] {
  return [
    ...rowLines(answer),
    totalsLine([count(answer.total, "row")], "row", answer),
    ...(answer.log ? [periodOf(answer.log)] : []),
    ...remarksOnReview({ ...answer, notes: [] }).map((remark) => tone("yellow", remark)),
  ];
}
