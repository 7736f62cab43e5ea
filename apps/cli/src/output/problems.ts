import { dropsInput } from "@rolegraph/manifests";
import { readerRoleYaml } from "@rolegraph/questions";
import {
  count,
  formatGap,
  formatSource,
  formatUnread,
  type Gap,
  hidingGaps,
  type Problem,
  type Severity,
} from "@rolegraph/rbac";
import { EXIT } from "../failure.ts";
import { contextRun, setStatus } from "../fleet/run.ts";
import { indented, type Line, tone, type Tone, warn } from "./terminal.ts";

const MAX_SHOWN = 50;

export const SEVERITY_TONES: Readonly<Record<Severity, Tone>> = { error: "red", warning: "yellow", note: "dim" };

function problemLine({ severity, source, message }: Problem): Line {
  return [source ? `${formatSource(source)}: ` : "", tone(SEVERITY_TONES[severity], severity), `: ${message}`];
}

/** Tells, on standard error, what was wrong with the input. */
export function reportProblems(problems: readonly Problem[]): void {
  const ordered = [...problems.filter(dropsInput), ...problems.filter((each) => !dropsInput(each))];
  warn([
    ...ordered.slice(0, MAX_SHOWN).map(problemLine),
    ...(problems.length > MAX_SHOWN ? [`… and ${count(problems.length - MAX_SHOWN, "more problem")}`] : []),
  ]);
}

export function reportNotes(notes: readonly string[]): void {
  warn(notes.map((note) => `note: ${note}`));
}

export interface Completeness {
  readonly partial: boolean;
  readonly unread: readonly Gap[];
}

/** For a command whose output is made of several answers. */
export function together(answers: readonly Completeness[]): Completeness {
  const unread = new Map(answers.flatMap((each) => each.unread).map((gap) => [formatGap(gap), gap]));
  return { partial: answers.some(({ partial }) => partial), unread: [...unread.values()] };
}

/**
 * Tells what the answer could not see, and sets the exit status. Status 0 is a claim about everything, so it becomes 2 if
 * something unread could change the answer. `certain` is a status that holds regardless, such as that of a "yes".
 */
export function conclude({ partial, unread }: Completeness, certain?: number): void {
  const mend = contextRun.getStore() ? undefined : readerRoleYaml(unread);
  warn([
    ...unread
      .filter(({ resource }) => resource !== "input" && resource !== "namespace" && resource !== "members")
      .map((gap) => [tone("yellow", "warning"), `: ${formatGap(gap)}`]),
    ...(mend ? ["Bound cluster-wide, this ClusterRole would let Rolegraph read the rest:", ...indented(mend, 2)] : []),
    ...(partial
      ? [
          tone(
            "yellow",
            `This answer is partial. ${unread.length > 0 ? formatUnread(unread) : "Invalid objects were left out."}`,
          ),
        ]
      : []),
  ]);
  setStatus(certain ?? (hidingGaps(unread).length > 0 ? EXIT.unanswered : EXIT.ok));
}
