import { memoize, UserError } from "@rolegraph/rbac";
import { isPartial, unwrap, type Focus, type State, type StateOrComparison } from "@rolegraph/sources";
import * as z from "zod/mini";
import type { Question } from "./question.ts";
import { QUESTIONS, type AnswerOf, type ParamsOf, type QuestionCall, type QuestionName } from "./table.ts";

export const paramsSchemaOf = memoize(({ params, refinements }: Question) => z.object({ ...params, ...refinements }));

function parseParams(name: QuestionName, params: object): Record<string, unknown> {
  const schema = paramsSchemaOf(QUESTIONS[name]);
  const known = Object.keys(schema.shape);
  const hint = known.length > 0 ? `${name} takes: ${known.join(", ")}.` : `${name} takes no parameters.`;
  // A misspelt `namespace` must not turn into an answer about the whole cluster.
  const stray = Object.entries(params).find(([key, value]) => value !== undefined && !known.includes(key));
  if (stray) throw new UserError(`There is no parameter "${stray[0]}".`, hint);
  const parsed = schema.safeParse(params);
  if (parsed.success) return parsed.data;
  throw new UserError(`The parameter "${String(parsed.error.issues[0]?.path[0])}" is missing or invalid.`, hint);
}

/**
 * Throws a UserError if the parameters do not fit or name something that is not there.
 *
 * @example ask(state, "who-can", { verb: "get", resource: "secrets", namespace: "shop" }).items
 */
export function ask<Name extends QuestionName>(
  about: StateOrComparison,
  name: Name,
  params: ParamsOf<Name>,
): AnswerOf<Name> {
  const { state, comparison } = unwrap(about);
  const answer = (QUESTIONS[name] as Question).handler(state, parseParams(name, params), comparison);
  return {
    ...answer,
    partial: isPartial(state) || (comparison !== undefined && isPartial(comparison.before)),
  } as AnswerOf<Name>;
}

export function focusOf({ policy }: State, [name, params]: QuestionCall): Focus | undefined {
  return (QUESTIONS[name] as Question).dependsOn.focus?.(policy, parseParams(name, params));
}
