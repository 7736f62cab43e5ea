/** What every route that asks a question shares. */
import { isQuestionName, paramsSchemaOf, type QuestionName, QUESTIONS } from "@rolegraph/questions";
import { UserError } from "@rolegraph/rbac";

const PAGE_SIZE = "200";

export function questionCalled(name: string): QuestionName {
  if (isQuestionName(name)) return name;
  throw new UserError(`There is no question "${name}".`, `Ask one of: ${Object.keys(QUESTIONS).join(", ")}.`, 404);
}

/** Over HTTP a list without a `limit` is its first page. */
export function withFirstPage(question: QuestionName, params: object): object {
  return "limit" in paramsSchemaOf(QUESTIONS[question]).shape ? { limit: PAGE_SIZE, ...params } : params;
}

/** The parameter's one value. Throws a UserError if it has several. */
export function single(value: unknown, name: string): string | undefined {
  if (value === undefined || typeof value === "string") return value;
  throw new UserError(`The parameter "${name}" is given twice.`, "Give it once.");
}
