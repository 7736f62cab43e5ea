import type { Holding, Match, Policy, Severity, Subject } from "@rolegraph/rbac";
import type { Power } from "../powers/power.ts";
import type { Found } from "../powers/survey.ts";

export type RiskRule = Pick<Power, "name" | "title" | "why" | "cis" | "severity" | "narrower">;

/** One subject's risk in one scope, before results are folded. */
export interface Exposure {
  readonly rule: RiskRule;
  readonly severity: Severity;
  readonly subject: Subject;
  readonly namespace: string | undefined;
  readonly cause: Match;
  /** Absent where the fault lies in who is bound, not in what the role gives. */
  readonly found: Found | undefined;
}

/** A rule about who is bound. */
export interface BindingRule extends RiskRule {
  /** `worst` gives the severity of the most serious power that this holding gives, if it gives any. */
  severityOf(policy: Policy, holding: Holding, worst: () => Severity | undefined): Severity | undefined;
}
