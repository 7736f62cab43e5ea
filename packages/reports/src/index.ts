export { type TableName, tableOf } from "./answer-tables.ts";
export { checkComment, VIOLATIONS_IN_COMMENT } from "./check-comment.ts";
export {
  CHECK_VERDICTS,
  ciReportOfChecks,
  hasPolicyError,
  verdictOfChange,
  verdictOfChecks,
  verdictOfReplay,
} from "./checks.ts";
export { DENIAL_HEADLINES, furtherMisses, omittedDenials, scopeOfDenial, verbOfDenial } from "./denials.ts";
export { diffComment } from "./diff-comment.ts";
export { scopeOfBound, toDot, toMermaid } from "./graphs.ts";
export { describeHistoryCause, describeWrite, historyTable, longestGaps, timelineTable } from "./history.ts";
export {
  aboutReview,
  filtersOfReview,
  lastUseOfRow,
  noteOnRow,
  remarksOnReview,
  reviewPage,
  RISK_LEVELS,
  sectionOfRow,
} from "./review.ts";
export { type Table, toCsv, toMarkdown } from "./tables.ts";
export { throughAdmin } from "./paths.ts";
export { suiteOfChecks, toJunit } from "./junit.ts";
export { whoCanLines } from "./terminal/who-can.ts";
export { gapLines, problemLines, sourceLines, warningLine } from "./terminal/problems.ts";
export { reviewLines } from "./terminal/review.ts";
export { formatLine, indented, type Line, type Paint, printable, tone } from "./terminal/lines.ts";
export { diffLines } from "./terminal/diff.ts";
export { canILines } from "./terminal/can-i.ts";
export { canApplyLines, whoCanApplyLines } from "./terminal/can-apply.ts";
export { compareLines } from "./terminal/compare.ts";
export { timelineLines } from "./terminal/history.ts";
export { roleLines, roleListLines, whyNotLines } from "./terminal/roles.ts";
export { ciReportOfFindings, ciReportOfPaths, ciReportOfRisks } from "./ci-reports.ts";
export { lintLines } from "./terminal/lint.ts";
export { escapeJson, type JsonAnswer, type Output, outputOf, textOf, toJson, type Views } from "./output.ts";
export { joinNotes, joinOutputs } from "./fleet.ts";
export { loggedUserLines, summaryOfUsage, usageLines } from "./terminal/usage.ts";
export { onwardLines, pathLines, riskLines, riskTotalsLines, triageLines } from "./terminal/risks.ts";
export { escalationTotalsLines, targetLines } from "./terminal/escalations.ts";
export { accessLines } from "./terminal/access.ts";
export { explainLines, notesOnManifests } from "./terminal/explain.ts";
export { subjectLines } from "./terminal/subjects.ts";
export { checkResultLines, VIOLATIONS_SHOWN } from "./terminal/checks.ts";
export { driftLines } from "./terminal/drift.ts";
export { diffJson } from "./diff-json.ts";
export { inputLines } from "./terminal/inputs.ts";
export { ciReportOfChange, suiteOfChange } from "./diff-ci.ts";
export { alikeGaps, describeGap, describeOtherGaps, hasRemarks, VERDICT_WORDS } from "./verdict.ts";
export { controlLines } from "./controls.ts";
export { describeClosed, describeNeed, describeReach, notesOnPlan, REMAINING_TITLES, scriptOf } from "./fixes.ts";
export { escapeMarkup, tablePage } from "./printable.ts";
export { fixLines } from "./terminal/fix.ts";
export { UNREAD_ROLE } from "./history.ts";
