export { type TableName, tableOf } from "./answer-tables.ts";
export { DENIAL_HEADLINES, furtherMisses, omittedDenials, scopeOfDenial, verbOfDenial } from "./denials.ts";
export { diffComment } from "./diff-comment.ts";
export { scopeOfBound, toDot, toMermaid } from "./graphs.ts";
export { type CiReport, toGithubAnnotations, toSarif } from "./sarif.ts";
export { type Table, toCsv, toMarkdown } from "./tables.ts";
