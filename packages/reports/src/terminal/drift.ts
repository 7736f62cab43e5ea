import type { AnswerOf, ItemOf } from "@rolegraph/questions";
import { count, describeRule, formatRef, formatSource, uncapitalized } from "@rolegraph/rbac";
import { RISK_LEVELS } from "../review.ts";
import { type Line, SEVERITY_TONES, tone } from "./lines.ts";

const UNMANAGED_SHOWN = 10;
const RULES_SHOWN = 6;

const TONES = { changed: "yellow", missing: "red", unmanaged: "dim" } as const;

function itemLines(item: ItemOf<"drift">, limit: number): Line[] {
  const { state, severity, risk, notes, gained, lost, source, manager } = item;
  const rules = [
    ...gained.map((rule) => tone("green", `    + ${describeRule(rule, 8)}`)),
    ...lost.map((rule) => tone("red", `    - ${describeRule(rule, 8)}`)),
  ];
  const shown = rules.slice(0, state === "changed" || limit === Infinity ? limit : 0);
  return [
    [
      tone(TONES[state], state.padEnd("unmanaged ".length)),
      tone("bold", formatRef(item)),
      severity && risk ? tone(SEVERITY_TONES[severity], `  ${RISK_LEVELS[severity]}: ${uncapitalized(risk)}`) : "",
      tone(
        "dim",
        [source && `  ${formatSource(source)}`, manager && `  last written with ${manager}`].filter(Boolean).join(""),
      ),
    ],
    ...notes.map((note) => `    ${note}`),
    ...shown,
    ...(shown.length > 0 && rules.length > shown.length
      ? [tone("dim", `    and ${count(rules.length - shown.length, "more rule")}`)]
      : []),
  ];
}

export function driftLines({ items, sentence }: AnswerOf<"drift">, isWide: boolean): Line[] {
  const hidden = new Set(isWide ? [] : items.filter(({ state }) => state === "unmanaged").slice(UNMANAGED_SHOWN));
  return [
    ...items.filter((item) => !hidden.has(item)).flatMap((item) => itemLines(item, isWide ? Infinity : RULES_SHOWN)),
    ...(hidden.size > 0
      ? [tone("dim", `and ${hidden.size} more unmanaged, none of them riskier; -o wide lists all`)]
      : []),
    tone("bold", sentence),
  ];
}
