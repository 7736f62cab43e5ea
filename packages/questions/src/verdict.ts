import { compareSeverities, type Severity, type Verdict } from "@rolegraph/rbac";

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

/** Whether something of the severity `failOn` or above was found. */
export function reaches(found: readonly Severity[], failOn: Severity | "never"): boolean {
  return failOn !== "never" && found.some((each) => compareSeverities(each, failOn) <= 0);
}
