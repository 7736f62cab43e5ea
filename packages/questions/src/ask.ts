import type { SnapshotFile } from "@rolegraph/manifests";
import { memoize, UserError } from "@rolegraph/rbac";
import { cutSlice, nextState, type State, type StateOrComparison } from "@rolegraph/sources";
import * as z from "zod/mini";
import type { Inputs } from "./inputs.ts";
import type { Question } from "./question.ts";
import { runQuestion } from "./run-question.ts";
import { type AnswerOf, type ParamsOf, type QuestionCall, type QuestionName, QUESTIONS } from "./table.ts";

export const paramsSchemaOf = memoize(({ params, refinements }: Pick<Question, "params" | "refinements">) =>
  z.object({ ...params, ...refinements }),
);

function parseParams(name: QuestionName, params: object): Record<string, unknown> {
  return parseWith(paramsSchemaOf(QUESTIONS[name]), name, params);
}

/** Whether the inputs alone answer this call, so that no source need be read. */
export function isStateless(name: QuestionName, params: object): boolean {
  return (QUESTIONS[name] as Question).isStateless?.(parseParams(name, params)) ?? false;
}

/** A list without a `limit` is then its first page. */
export function withFirstPage(name: QuestionName, params: object, limit: number): object {
  return "limit" in paramsSchemaOf(QUESTIONS[name]).shape ? { limit, ...params } : params;
}

export function parseWith<Shape extends z.core.$ZodShape>(
  schema: z.ZodMiniObject<Shape>,
  name: string,
  params: object,
): z.output<typeof schema> {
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
 * Throws a UserError if the parameters do not fit or name something that is not there, or if an input is missing.
 * `about` may be undefined where the inputs alone give the answer: for `history`, `timeline`, and `usage` without a subject.
 *
 * @example ask(state, "who-can", { verb: "get", resource: "secrets", namespace: "shop" }).items
 */
export function ask<Name extends QuestionName>(
  about: StateOrComparison | undefined,
  name: Name,
  params: ParamsOf<Name>,
  inputs?: Inputs,
): AnswerOf<Name> {
  return runQuestion(QUESTIONS[name] as Question, about, parseParams(name, params), inputs) as AnswerOf<Name>;
}

/** A slice that gives this call's answer exactly as the State does. Undefined if there is none. */
export function sliceAnswering(state: State, [name, params]: QuestionCall): SnapshotFile | undefined {
  const whole = ask(state, name, params);
  const { keys = [], slice } =
    (QUESTIONS[name] as Question).dependsOn.focus?.(state.policy, parseParams(name, params)) ?? {};
  if (!slice) return undefined;
  if (state.file.slice !== undefined) return state.file;
  const file = cutSlice(state, keys, slice.about, slice.needs());
  return JSON.stringify(ask(nextState(state, file), name, params)) === JSON.stringify(whole) ? file : undefined;
}
