export { formatSpareVerbs, namesNothing, serves, spareVerbs } from "./api-names.ts";
export {
  type Baseline,
  type BaselineEntry,
  baselineEntrySchema,
  EMPTY_BASELINE,
  entryOfPath,
  entryOfRisk,
  formatBaseline,
  parseBaseline,
  pathStandings,
  riskStandings,
  type Standing,
} from "./baseline.ts";
export { violationsBeyond } from "./checks/broken.ts";
export { describeViolation, sentenceOf, type Violation } from "./checks/describe.ts";
export { CHECK_KINDS, readPolicyFiles, type WrittenCheck } from "./checks/policy-file.ts";
export { resolveCheck } from "./checks/resolve.ts";
export { type CheckSpec, policySchemas } from "./checks/schema.ts";
export { Judge, type Judgement, type RawViolation } from "./checks/violations.ts";
export { bareChecks, startingPolicy, withCheckFor } from "./checks/writing.ts";
export { type Denial, DENIAL_KINDS } from "./denials/denial.ts";
export { diagnose, type Prescription } from "./denials/diagnose.ts";
export { DIAGNOSIS_CAUSES } from "./denials/diagnosis.ts";
export { type DenialContext, resolveDenial } from "./denials/needs.ts";
export { parseDenials } from "./denials/parse.ts";
export { manifestsFor, risksOfGrant } from "./denials/prescribe.ts";
export { deriveRole } from "./derive.ts";
export {
  allPaths,
  cutsOf,
  describePath,
  type Escalation,
  fingerprintOfPath,
  type Path,
  pathsOf,
  TARGETS,
  withoutDefaultPaths,
} from "./escalations/paths.ts";
export { aggregationFindings, type Finding, lint } from "./findings/lint.ts";
export { LINT_RULES } from "./findings/rules/index.ts";
export { onProgress, type Progress, tracked } from "./progress.ts";
export { type SubjectRisk, titleOfRisk } from "./risks/binding-rule.ts";
export { risksBeyond } from "./risks/new-risks.ts";
export { hasSameRisks, isRiskNeutral } from "./risks/risk-neutral-change.ts";
export { describeRisk, groupRisks, type Risk } from "./risks/risks.ts";
export { allSubjectRisks, isDefaultRisk, RISK_RULES, risksOfIdentity } from "./risks/subject-risks.ts";
export { describeKept, whyNoEvent } from "./usage/kept.ts";
export { type Usage, UsageLog, type Used } from "./usage/log.ts";
export { readAuditLog, requireEvents } from "./usage/read.ts";
export { type Break, replay, type Replay } from "./usage/replay.ts";
export { periodOf, type SubjectUsage, usageOf } from "./usage/subject-usage.ts";
export { actorsOf, loggedGroups, timesUsed } from "./usage/used.ts";
