export type { AggregateView, Aggregation } from "./answers/aggregation.ts";
export type { ServerReview } from "./answers/proof.ts";
export type { RoleSummary } from "./answers/role-list.ts";
export { readerRoleFor } from "./answers/summary.ts";
export { ask, paramsSchemaOf, sliceAnswering } from "./ask.ts";
export { parseRef } from "./params/lookup.ts";
export { formatUnbound, subjectsNamed, unboundAmong } from "./params/unbound.ts";
export { requireComparison, type Question } from "./question.ts";
export { answerSchemaOf } from "./schemas.ts";
export {
  isQuestionName,
  QUESTION_ENTRIES,
  QUESTIONS,
  type AnswerOf,
  type ItemOf,
  type ParamsOf,
  type QuestionCall,
  type QuestionName,
} from "./table.ts";
