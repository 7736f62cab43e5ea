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
export { diffComment, changeReviewOf } from "./diff-comment.ts";
export { scopeOfBound, toDot, toMermaid } from "./graphs.ts";
export {
  describeHistoryCause,
  describeHistoryMembers,
  describeWrite,
  historyTable,
  longestGaps,
  timelineTable,
} from "./history.ts";
export { toJunit, toJunitOfFleet } from "./junit.ts";
export {
  aboutReview,
  escapeMarkup,
  lastUseOfRow,
  noteOnRow,
  noteOnSubject,
  remarksOnReview,
  reviewPage,
  RISK_LEVELS,
  sectionOfRow,
  throughOfRow,
} from "./review.ts";
export { type CiReport, toGithubAnnotations, toSarif } from "./sarif.ts";
export { markdownText, type Table, toCsv, toMarkdown } from "./tables.ts";
export { throughAdmin } from "./paths.ts";
