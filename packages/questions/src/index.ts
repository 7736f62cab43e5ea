export { type Access, type AccessRow } from "./answers/access.ts";
export { type AggregateView, type Aggregation, type BoundSubject } from "./answers/aggregation.ts";
export { type CanApplyItem } from "./answers/can-apply.ts";
export { type CanI, type Proof } from "./answers/can-i.ts";
export { type DiffGroup, type Route } from "./answers/diff.ts";
export { type Explained } from "./answers/explain.ts";
export { type RoleRule } from "./answers/role-rules.ts";
export { type RoleSummary } from "./answers/roles.ts";
export { type SearchHit } from "./answers/search.ts";
export { type SubjectCard, type SubjectDetail } from "./answers/subjects.ts";
export { readerRoleFor, type Summary } from "./answers/summary.ts";
export { type WhoCan, type WhoCanItem } from "./answers/who-can.ts";
export { type ContextInfo, type ContextStatus, type ProblemDetails, type ServerReview } from "./api.ts";
export { changeOf, decodeChange, encodeChange, parseRef, stateAfter } from "./change.ts";
export { tableOf, type TableName } from "./export/answer-tables.ts";
export { diffComment } from "./export/diff-comment.ts";
export { toDot, toMermaid } from "./export/graphs.ts";
export { toCsv, toMarkdown, type Table } from "./export/tables.ts";
export { decodeLinkData, encodeLinkData } from "./link-data.ts";
export { formatUnbound, subjectsNamed, unboundAmong } from "./params/unbound.ts";
export {
  formatAddress,
  isLocalLink,
  parseAddress,
  PAYLOADS,
  SCREEN_NAMES,
  SHORT_LINK_CHARS,
  splitSubresource,
  standalonePage,
  type Address,
} from "./permalink.ts";
export { QuestionError } from "./question.ts";
export { sliceFor } from "./slice.ts";
export { isSlow } from "./slow.ts";
export { isPartial, stateOf, type State } from "./state.ts";
export { ask, isQuestionName, QUESTIONS, type AnswerOf, type ParamsOf, type QuestionName } from "./table.ts";
