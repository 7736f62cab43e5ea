export { namesNothing, serves } from "./api-names.ts";
export { DENIAL_KINDS, type Denial } from "./denials/denial.ts";
export { diagnose, type Prescription } from "./denials/diagnose.ts";
export { DIAGNOSIS_CAUSES } from "./denials/diagnosis.ts";
export { resolveDenial, type DenialContext } from "./denials/needs.ts";
export { parseDenials } from "./denials/parse.ts";
export { manifestsFor, risksOfGrant } from "./denials/prescribe.ts";
export {
  allPaths,
  cutsOf,
  describePath,
  fingerprintOfPath,
  pathsOf,
  TARGETS,
  withoutDefaultPaths,
  type Escalation,
  type Path,
} from "./escalations/paths.ts";
export { aggregationFindings, lint, type Finding } from "./findings/lint.ts";
export { LINT_RULES } from "./findings/rules/index.ts";
export { onProgress, type Progress } from "./progress.ts";
export { titleOfRisk, type SubjectRisk } from "./risks/binding-rule.ts";
export { risksBeyond } from "./risks/new-risks.ts";
export { hasSameRisks } from "./risks/risk-neutral-change.ts";
export { describeRisk, fingerprintOf, groupRisks, type Risk } from "./risks/risks.ts";
export { allSubjectRisks, isDefaultRisk, RISK_RULES, risksOfIdentity } from "./risks/subject-risks.ts";
export { UsageLog, type Usage, type Used } from "./usage/log.ts";
export { readAuditLog } from "./usage/read.ts";
export { periodOf, usageOf, type SubjectUsage } from "./usage/subject-usage.ts";
export { actorsOf, timesUsed } from "./usage/used.ts";
