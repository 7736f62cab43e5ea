export { type Finding, lint } from "./findings/lint.ts";
export { LINT_RULES } from "./findings/rules/index.ts";
export { namesNothing } from "./api-names.ts";
