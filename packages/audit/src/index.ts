export { type Finding, lint } from "./findings/lint.ts";
export { LINT_RULES } from "./findings/rules/index.ts";
export { namesNothing } from "./api-names.ts";
export {
  type Escalation,
  type Path,
  allPaths,
  cutsOf,
  describePath,
  fingerprintOfPath,
  pathsOf,
  TARGETS,
} from "./escalations/paths.ts";
export { type Exposure } from "./risks/exposure.ts";
export { allExposures, exposuresOfIdentity, isStock, RISK_RULES } from "./risks/exposures.ts";
export { type Risk, describeRisk, fingerprintOf, fold } from "./risks/risks.ts";
export { type Usage, type Used, UsageLog } from "./usage/log.ts";
export { readAuditLog } from "./usage/read.ts";
export { actorsOf, leastRoles, timesUsed } from "./usage/used.ts";
export { hasSameRisks } from "./inert.ts";
