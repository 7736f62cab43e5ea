import { dropsInput } from "@rolegraph/manifests";
import { compareSeverities, type Gap, hidingGaps, type Problem, type Severity, type Verdict } from "@rolegraph/rbac";

/** What a gate or a proof concludes. The first outranks the others. */
export const GATE_VERDICTS = ["fail", "unknown", "pass"] as const;
export type GateVerdict = (typeof GATE_VERDICTS)[number];

export const VERDICT_OF_DECISION: Readonly<Record<Verdict, GateVerdict>> = {
  yes: "pass",
  no: "fail",
  unknown: "unknown",
};

export function worstVerdict(verdicts: readonly GateVerdict[]): GateVerdict {
  return GATE_VERDICTS.find((each) => verdicts.includes(each)) ?? "pass";
}

/** The one verdict, from what was found and what was not analysed. A pass is a claim about everything, so a gap makes it unknown. */
export function earnedVerdict(found: GateVerdict, unread: readonly Gap[]): GateVerdict {
  return found === "pass" && hidingGaps(unread).length > 0 ? "unknown" : found;
}

/** Undefined without `failOn`. An invalid object keeps a gate from passing too: once mended, it may open a risk. */
export function verdictOnSeverities(
  found: readonly Severity[],
  failOn: Severity | "never" | undefined,
  problems: readonly Problem[] = [],
): GateVerdict | undefined {
  if (failOn === undefined || failOn === "never") return failOn && "pass";
  if (found.some((each) => compareSeverities(each, failOn) <= 0)) return "fail";
  return problems.some(dropsInput) ? "unknown" : "pass";
}

export const EXIT_STATUS: Readonly<Record<GateVerdict, number>> = { pass: 0, fail: 1, unknown: 2 };
