export { tableOf, type TableName } from "./answer-tables.ts";
export { DENIAL_HEADLINES, furtherMisses, omittedDenials, scopeOfDenial } from "./denials.ts";
export { diffComment } from "./diff-comment.ts";
export { scopeOfBound, toDot, toMermaid } from "./graphs.ts";
export { toGithubAnnotations, toSarif, type CiReport } from "./sarif.ts";
export { toCsv, toMarkdown, type Table } from "./tables.ts";
