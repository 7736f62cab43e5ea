export { type AccessRow, type Access } from "./answers/access.ts";
export { type AggregateView, type BoundSubject, type Aggregation } from "./answers/aggregation.ts";
export { type CanI, type Proof } from "./answers/can-i.ts";
export { type RoleRule } from "./answers/role-rules.ts";
export { type RoleCard } from "./answers/roles.ts";
export { type SearchHit } from "./answers/search.ts";
export { type SubjectCard, type SubjectDetail } from "./answers/subjects.ts";
export { type Summary, mendOf } from "./answers/summary.ts";
export { type WhoCanItem, type WhoCan } from "./answers/who-can.ts";
export { type ContextInfo, type ProblemDetails, type ContextStatus, type ServerReview } from "./api.ts";
export { encodeLinkData, decodeLinkData } from "./link-data.ts";
export { QuestionError } from "./question.ts";
export { type State, stateOf, isPartial } from "./state.ts";
export { QUESTIONS, type QuestionName, type ParamsOf, type AnswerOf, isQuestionName, ask } from "./table.ts";
export { type CanApplyItem } from "./answers/can-apply.ts";
export { type DiffGroup, type Route } from "./answers/diff.ts";
export { type Explained } from "./answers/explain.ts";
export { changeOf, decodeChange, encodeChange, parseRef, stateAfter } from "./change.ts";
export { parseDenials } from "./denials.ts";
export { diffComment } from "./export/diff-comment.ts";
export { type Table, toCsv, toMarkdown } from "./export/tables.ts";
export { type SubjectUsage, periodOf, usageOf } from "./usage.ts";
export { type TableName, tableOf } from "./export/answer-tables.ts";
export { toDot, toMermaid } from "./export/graphs.ts";
export {
  type Address,
  formatAddress,
  isLocalLink,
  parseAddress,
  SCREEN_NAMES,
  PAYLOADS,
  SHORT_LINK_CHARS,
  splitSubresource,
  standalonePage,
} from "./permalink.ts";
export { sliceFor } from "./slice.ts";
export { formatUnbound, subjectsNamed, unboundAmong } from "./params/unbound.ts";
export { isSlow } from "./slow.ts";
