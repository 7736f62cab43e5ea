import { dropsInput } from "@rolegraph/manifests";
import { readerRoleFor } from "@rolegraph/questions";
import { count, formatGap, formatSource, type Problem, type Severity, type Snapshot } from "@rolegraph/rbac";
import { indented, tone, warn, type Line, type Tone } from "./terminal.ts";

const MAX_SHOWN = 50;

export const SEVERITY_TONES: Readonly<Record<Severity, Tone>> = { error: "red", warning: "yellow", note: "dim" };

function problemLine({ severity, source, message }: Problem): Line {
  return [source ? `${formatSource(source)}: ` : "", tone(SEVERITY_TONES[severity], severity), `: ${message}`];
}

/** Tells, on standard error, what was wrong with the input and whether answers are partial for it. */
export function reportProblems(
  { problems, gaps }: Pick<Snapshot, "problems" | "gaps">,
  partial = gaps.length > 0 || problems.some(dropsInput),
): void {
  const mend = readerRoleFor(gaps);
  const ordered = [...problems.filter(dropsInput), ...problems.filter((each) => !dropsInput(each))];
  warn([
    ...ordered.slice(0, MAX_SHOWN).map(problemLine),
    ...(problems.length > MAX_SHOWN ? [`… and ${count(problems.length - MAX_SHOWN, "more problem")}`] : []),
    ...gaps.map((gap) => [tone("yellow", "warning"), `: ${formatGap(gap)}`]),
    ...(mend ? ["Bound cluster-wide, this ClusterRole would let Rolegraph read the rest:", ...indented(mend, 2)] : []),
    ...(partial ? [tone("yellow", "This answer is partial: some of the input could not be read.")] : []),
  ]);
}
