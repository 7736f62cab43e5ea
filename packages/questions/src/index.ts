export type { BaselineCounts } from "@rolegraph/audit";
export { formatUnbound } from "@rolegraph/rbac";
export type { ServerVerdict } from "./answers/proof.ts";
export type { RoleSummary } from "./answers/role-list.ts";
export { readerRoleYaml } from "./answers/summary.ts";
export type { UsageRow } from "./answers/usage.ts";
export type { Coverage, HistoryCause, HistoryEvent, HistoryItem, Period } from "./history-schemas.ts";
export type { History, HistoryChanges, HistoryFilters, InputName, Inputs } from "./inputs.ts";
export { ask, isStateless, paramsSchemaOf, sliceAnswering, withFirstPage } from "./ask.ts";
export { jsonSchemaOf, paramsJsonSchemaOf, statusSchemas } from "./json-schema.ts";
export type { PolicyTexts } from "./params/checks.ts";

export { answerCall, callOf, proposalParams, type ProposedCall } from "./proposal.ts";
export { answerSchemaOf, type Question, requireComparison } from "./question.ts";
export { buildSchemas, type Schemas } from "./schemas.ts";
export {
  type AggregateView,
  type Aggregation,
  type AnswerOf,
  isQuestionName,
  type ItemOf,
  type ParamsOf,
  QUESTION_ENTRIES,
  type QuestionCall,
  type QuestionName,
  QUESTIONS,
} from "./table.ts";
export { costOf } from "./cost.ts";
/** @public The library exports this type. */
export type { Proposal } from "./proposal.ts";
export { propose } from "./proposal.ts";
export { notesOnPatterns } from "./unknown-namespaces.ts";
export { askAboutChange, type ChangeAnswers, type ChangeEffects } from "./change-answers.ts";
export { type Completeness, mergeGaps } from "./run-question.ts";
export {
  earnedVerdict,
  EXIT_STATUS,
  GATE_VERDICTS,
  type GateVerdict,
  VERDICT_OF_DECISION,
  worstVerdict,
} from "./verdict.ts";
export { notesOnSource } from "./source-notes.ts";
export { type ToolSet, toolsOf } from "./tools/tools.ts";
export { truncateAnswer } from "./tools/truncate-answer.ts";
export { type GateCause, openedEntriesOf } from "./change-findings.ts";
