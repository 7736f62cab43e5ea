export { namesNothing } from "./api-names.ts";
export {
  allPaths,
  cutsOf,
  describePath,
  fingerprintOfPath,
  pathsOf,
  TARGETS,
  type Escalation,
  type Path,
} from "./escalations/paths.ts";
export { lint, type Finding } from "./findings/lint.ts";
export { LINT_RULES } from "./findings/rules/index.ts";
export { hasSameRisks } from "./inert.ts";
export { type Exposure } from "./risks/exposure.ts";
export { allExposures, exposuresOfIdentity, isStock, RISK_RULES } from "./risks/exposures.ts";
export { describeRisk, fingerprintOf, fold, type Risk } from "./risks/risks.ts";
export { UsageLog, type Usage, type Used } from "./usage/log.ts";
export { readAuditLog } from "./usage/read.ts";
export { actorsOf, leastRoles, timesUsed } from "./usage/used.ts";
