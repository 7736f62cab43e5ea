export { accessGraphOf } from "./access-graph/draw.ts";
export { ACCESS_NODE_TYPES } from "./access-graph/nodes.ts";
export { accountOf, knownAccountsIn, workloadsByNamespace, workloadsOf } from "./accounts.ts";
export { formatSpareVerbs, namesNothing, spareVerbs } from "./api-names.ts";
export {
  applyBaseline,
  type BaselineCounts,
  type BaselineResult,
  ownRisks,
  PATH_RESULTS,
  type ResultKind,
  RISK_RESULTS,
} from "./apply-baseline.ts";
export {
  type Acceptance,
  type Baseline,
  type BaselineEntry,
  baselineEntrySchema,
  describeAcceptance,
  EMPTY_BASELINE,
  entryOfPath,
  entryOfRisk,
  formatBaseline,
  hasExpired,
  parseBaseline,
  pathStatuses,
  riskStatuses,
} from "./baseline.ts";
export { bareBaseline, type BaselineEdit, editBaseline, entriesMatching, idsNamedBy } from "./baseline-edit.ts";
export { violationsBeyond } from "./checks/broken.ts";
export { describeViolation, type Violation } from "./checks/describe.ts";
export { CHECK_KINDS, readPolicyFiles } from "./checks/policy-file.ts";
export { doubtsOf, gapOverGroups, groupsOfUnknownMembers, mayBeInAnyGroup } from "./checks/doubts.ts";
export { resolveCheck } from "./checks/resolve.ts";
export {
  certainViolations,
  CHECK_VERDICTS,
  gapBearsOnCheck,
  gapsOfCheck,
  runChecks,
  summaryOfCheck,
} from "./checks/run.ts";
export { policySchemas } from "./checks/schema.ts";
export { canonical } from "./checks/subject-patterns.ts";
export { CheckEvaluator, type CheckEvaluation, type RawViolation } from "./checks/violations.ts";
export { bareChecks, startingPolicy, withCheckFor } from "./checks/writing.ts";
export { parseDay, today } from "./days.ts";
export { isBroad, isDefaultBinding, isDefaultMatch, isDefaultObject } from "./default-policy.ts";
export { type Denial, DENIAL_KINDS } from "./denials/denial.ts";
export { diagnose, type Prescription } from "./denials/diagnose.ts";
export { DIAGNOSIS_CAUSES } from "./denials/diagnosis.ts";
export { type DenialContext, resolveDenial } from "./denials/needs.ts";
export { bareDenials, parseDenials } from "./denials/parse.ts";
export { manifestsFor, risksOfGrant } from "./denials/prescribe.ts";
export { deriveRole } from "./derive.ts";
export { DRIFT_STATES, driftOf, type RawDrift } from "./drift.ts";
export { type ChokePoint, type ChokePoints, chokePointsOf } from "./escalations/choke-points.ts";
export { type IndirectHolder, indirectHolders } from "./escalations/indirect-holders.ts";
export {
  allPaths,
  edgesOf,
  type Escalation,
  fingerprintOfPath,
  type Path,
  pathsToSubject,
  TARGETS,
  touchesNamespace,
  withoutDefaultPaths,
} from "./escalations/paths.ts";
export { aggregationFindings, type Finding, lint } from "./findings/lint.ts";
export { LINT_RULES } from "./findings/rules/index.ts";
export { onProgress, type Progress, tracked } from "./progress.ts";
export { resolveRequest, type TypedRequest } from "./resolve-request.ts";
export { withLastUse } from "./review/last-use.ts";
export {
  ACCESS_LEVELS,
  type AccessLevel,
  accessInWords,
  rulesInWords,
  SUPERUSER_IN_WORDS,
} from "./words/access-in-words.ts";
export { describeEntry, REVIEW_ORDERS, reviewEntries, type ReviewEntry, type ReviewOrder } from "./review/rows.ts";
export { fingerprintOf, type SubjectRisk, titleOfRisk } from "./risks/binding-rule.ts";
export { isOfUnseenHolders, type Results } from "./risks/new-holders.ts";
export { risksBeyond } from "./risks/new-risks.ts";
export { mayExist } from "./risks/reachable-accounts.ts";
export { isRiskNeutral } from "./risks/risk-neutral-rule.ts";
export { ADMIN, idOf } from "./risks/risk-rule.ts";
export { describeRisk, groupRisks, type Risk } from "./risks/risks.ts";
export { RISK_RULES } from "./risks/subject-risks.ts";
export { formatTime, parseSpan, parseTime } from "./times.ts";
export { addOnOf } from "./triage/add-ons.ts";
export { carryOut } from "./fixes/carry-out.ts";
export { wordingOf } from "./fixes/describe.ts";
export { EDIT_KINDS } from "./fixes/edit.ts";
export { type Effect, effectOf, effectOfFix, effectOfObjects } from "./fixes/effect.ts";
export { type Goals, goalsOfChecks, goalsOfTargets, refuseInvalidChecks } from "./fixes/goals.ts";
export { type Closed, closedBetween, outcomeOf, type Plan, planFixes, type PlanItem } from "./fixes/plan.ts";
export { describeRemaining, REMAINING_TYPES, remainingWays } from "./fixes/remaining.ts";
export { CONTROL_STATUSES, controlsOf } from "./risks/controls.ts";
export {
  groupTriage,
  sentenceOfTriage,
  type SubjectTriage,
  TRIAGE_TYPES,
  triageSubjects,
  weightOfRisk,
} from "./triage/triage.ts";
export { describeUnloggedPermission, whyNoEvent } from "./usage/unlogged-permissions.ts";
export {
  GAP_OVER_READS,
  gapsOfLog,
  type LogSummary,
  logSummaryOf,
  type Usage,
  UsageLog,
  type Used,
} from "./usage/log.ts";
/** @public The library exports this type. */
export type { AuditLogFile } from "./usage/read.ts";
export { collectUsage, readAuditLog, readAuditLogs } from "./usage/read.ts";
export { type Break, replay, type Replay } from "./usage/replay.ts";
export { periodOf, type SubjectUsage, usageOf } from "./usage/subject-usage.ts";
export { actorsOf, loggedGroups, timesUsed } from "./usage/used.ts";
export { type Writes, writersOf } from "./usage/writes.ts";
export { type UnknownBinding, unknownBindingsAmong, unknownBindingsOf } from "./undefined-roles.ts";
export { loosenedBaseline, loosenedChecks, type Loosening } from "./loosening.ts";
export { describeFold, foldPaths } from "./escalations/alike-paths.ts";
export { gapsOverOperators } from "./operators/installations.ts";
export { operatorFeedersOf } from "./operators/feeders.ts";
export { newWaysThroughUndescribed, notesOnUndescribed } from "./operators/undescribed-ways.ts";
export { diagnoseAbsentAccount } from "./denials/causes/absent-account.ts";
