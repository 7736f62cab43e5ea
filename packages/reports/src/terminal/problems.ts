/** What goes to standard error: faults of the input, and what an answer could not see. */
import { dropsInput } from "@rolegraph/manifests";
import type { Completeness } from "@rolegraph/questions";
import { count, formatGap, formatRef, formatSource, formatUnread, type Problem } from "@rolegraph/rbac";
import { type StateOrComparison, unwrap } from "@rolegraph/sources";
import { indented, type Line, SEVERITY_TONES, tone } from "./lines.ts";

const MAX_SHOWN = 50;

export function problemLines(problems: readonly Problem[]): Line[] {
  const ordered = [...problems.filter(dropsInput), ...problems.filter((each) => !dropsInput(each))];
  return [
    ...ordered
      .slice(0, MAX_SHOWN)
      .map(({ severity, source, message }) => [
        source ? `${formatSource(source)}: ` : "",
        tone(SEVERITY_TONES[severity], severity),
        `: ${message}`,
      ]),
    ...(problems.length > MAX_SHOWN ? [`… and ${count(problems.length - MAX_SHOWN, "more problem")}`] : []),
  ];
}

export function warningLine(text: string): Line {
  return [tone("yellow", "warning"), `: ${text}`];
}

/** `readerRole` is the YAML of a role that would close the gaps. */
export function gapLines({ partial, unread }: Completeness, readerRole?: string): Line[] {
  const cause = unread.length > 0 ? formatUnread(unread) : "Invalid objects were left out.";
  return [
    ...unread
      .filter(({ type }) => type === "list" || type === "discovery" || type === "access-policy")
      .map((gap) => warningLine(formatGap(gap))),
    ...(readerRole
      ? ["Bound cluster-wide, this ClusterRole would let Rolegraph read the rest:", ...indented(readerRole, 2)]
      : []),
    ...(partial ? [tone("yellow", `This answer is partial. ${cause}`)] : []),
  ];
}

/** What was wrong with the source, or with either side of a comparison. */
export function sourceLines(about: StateOrComparison, notes: readonly string[]): Line[] {
  const { state, comparison } = unwrap(about);
  const sides = comparison && !comparison.change ? [comparison.before, state] : [state];
  const problems = new Map(
    sides.flatMap(({ policy }) => policy.snapshot.problems).map((each) => [JSON.stringify(each), each]),
  );
  const refused = comparison?.outcomes?.filter(({ outcome }) => outcome === "refused") ?? [];
  return [
    ...problemLines([...problems.values()]),
    ...refused.map((each) => warningLine(`the change to ${formatRef(each)} is refused. ${each.reason ?? ""}`)),
    ...notes.map((note) => `note: ${note}`),
  ];
}
