/** What goes to standard error: faults of the input, and what an answer could not see. */
import { dropsInput } from "@rolegraph/manifests";
import type { Completeness, GateVerdict } from "@rolegraph/questions";
import {
  count,
  formatRef,
  formatSource,
  formatUnread,
  type Gap,
  groupBy,
  joinWords,
  type Problem,
} from "@rolegraph/rbac";
import { newProblemsOf, type StateOrComparison, unwrap } from "@rolegraph/sources";
import { describeGaps, describeOtherGaps, VERDICT_WORDS } from "../verdict.ts";
import { indented, type Line, SEVERITY_TONES, tone } from "./lines.ts";

const MAX_SHOWN = 50;

export function problemLines(problems: readonly Problem[]): Line[] {
  const ordered = [...problems.filter(dropsInput), ...problems.filter((each) => !dropsInput(each))];
  const alike = [...groupBy(ordered, ({ severity, message }) => severity + message).values()];
  const lines = alike.slice(0, MAX_SHOWN).map((same): Line => {
    const [{ severity, source, message }] = same as [Problem];
    const others = same.slice(1).flatMap((each) => (each.source ? formatSource(each.source) : []));
    return [
      source ? `${formatSource(source)}: ` : "",
      tone(SEVERITY_TONES[severity], severity),
      `: ${message}${others.length > 0 ? ` The same at ${joinWords(others, 3)}.` : ""}`,
    ];
  });
  return alike.length > MAX_SHOWN ? [...lines, `… and ${count(alike.length - MAX_SHOWN, "more problem")}`] : lines;
}

export function warningLine(text: string): Line {
  return [tone("yellow", "warning"), `: ${text}`];
}

export function gapItemLines(gaps: readonly Gap[]): string[] {
  const all = describeGaps(gaps);
  const more = all.length > MAX_SHOWN ? [`… and ${count(all.length - MAX_SHOWN, "more gap")}; -o json lists all`] : [];
  return [...all.slice(0, MAX_SHOWN), ...more];
}

/** `readerRole` is the YAML of a role that would close the gaps. `isTold`: the output itself names each gap that hides something. */
export function gapLines(answer: Completeness, readerRole: string | undefined, isTold = false): Line[] {
  const { partial, unread } = answer;
  // Problems and notes have told of the others.
  const untold = unread.filter(({ type }) =>
    isTold ? type === "discovery" : !["unreadable", "namespace", "members", "slice"].includes(type),
  );
  const cause = unread.length > 0 ? formatUnread(unread) : "Invalid objects were left out.";
  const others = describeOtherGaps(answer);
  return [
    ...gapItemLines(untold).map(warningLine),
    ...(readerRole
      ? ["Bound cluster-wide, this ClusterRole would let Rolegraph read the rest:", ...indented(readerRole, 2)]
      : []),
    ...(partial ? [tone("yellow", `This answer is partial. ${cause}`)] : []),
    ...(others ? [`note: ${others}`] : []),
  ];
}

const TONES = { pass: "green", fail: "red", unknown: "yellow" } as const;

export function verdictLine(verdict: GateVerdict, sentence: string): Line {
  return [tone(TONES[verdict], `${VERDICT_WORDS[verdict]}.`), " ", tone("bold", sentence)];
}

/** What was wrong with the source. `isChange`: only what the change brings. */
export function sourceLines(about: StateOrComparison, notes: readonly string[], isChange = false): Line[] {
  const { state, comparison } = unwrap(about);
  const refused = comparison?.outcomes?.filter(({ outcome }) => outcome === "refused") ?? [];
  return [
    ...problemLines(comparison && isChange ? newProblemsOf(comparison) : state.policy.snapshot.problems),
    ...refused.map((each) => warningLine(`the change to ${formatRef(each)} is refused. ${each.reason ?? ""}`)),
    ...notes.map((note) => `note: ${note}`),
  ];
}
