import type { Match, Policy, Severity, Subject, SubjectBinding } from "@rolegraph/rbac";
import type { HeldCapability } from "./capability-index.ts";
import type { RiskRule } from "./risk-rule.ts";

export type RiskRuleInfo = Pick<RiskRule, "name" | "title" | "why" | "cis" | "severity" | "narrower">;

/** One subject's risk in one scope, before results are folded. */
export interface SubjectRisk {
  readonly rule: RiskRuleInfo;
  readonly severity: Severity;
  readonly subject: Subject;
  readonly namespace: string | undefined;
  readonly cause: Match;
  /** Absent where the fault lies in who is bound, not in what the role gives. */
  readonly capability: HeldCapability | undefined;
}

/** A rule about who is bound. */
export interface BindingRule extends RiskRuleInfo {
  /** `worst` gives the severity of the most serious capability that this binding gives, if any. */
  severityOf(policy: Policy, holding: SubjectBinding, worst: () => Severity | undefined): Severity | undefined;
}
