import { keyOf, type Match, type Policy, type Severity, type Subject, type SubjectBinding } from "@rolegraph/rbac";
import { HeldCapability } from "./held-capability.ts";
import type { RiskRule } from "./risk-rule.ts";

export interface RiskRuleInfo extends Pick<
  RiskRule,
  "name" | "title" | "why" | "cis" | "severity" | "narrower" | "coversAll" | "isPotential" | "isPlain" | "hasFixedPlace"
> {
  /** A more exact title for one subject, if there is one. */
  titleFor?(subject: Subject): string | undefined;
}

/** One subject's risk in one scope, before results are folded. */
export interface SubjectRisk {
  readonly rule: RiskRuleInfo;
  readonly severity: Severity;
  readonly subject: Subject;
  readonly namespace: string | undefined;
  /** Costly for a capability, whose proof is built on demand. `subjectBinding` is its binding. */
  readonly cause: Match;
  readonly subjectBinding: SubjectBinding;
  /** Absent where the fault lies in who is bound, not in what the role gives. */
  readonly capability: HeldCapability | undefined;
}

/** A rule about who is bound. */
export interface BindingRule extends RiskRuleInfo {
  /** `worst` gives the severity of the most serious capability that this binding gives, if any. */
  severityOf(
    policy: Policy,
    subjectBinding: SubjectBinding,
    worst: (counts?: (rule: RiskRule) => boolean) => Severity | undefined,
  ): Severity | undefined;
}

export function titleOfRisk({ rule, subject }: SubjectRisk): string {
  return rule.titleFor?.(subject) ?? rule.title;
}

/** What a baseline remembers. A fingerprint names no line and no role, so a moved rule is no new risk. */
export function fingerprintOf({ rule, subject, namespace }: SubjectRisk): string {
  return `${rule.name} ${keyOf(subject)} ${namespace ?? "cluster-wide"}`;
}
