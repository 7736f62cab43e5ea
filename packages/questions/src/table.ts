import type * as z from "zod/mini";
import { access } from "./answers/access.ts";
import { aggregation, roleSubjects } from "./answers/aggregation.ts";
import { canApply, whoCanApply } from "./answers/can-apply.ts";
import { canI, proof } from "./answers/can-i.ts";
import { compare } from "./answers/compare.ts";
import { diff, diffGroups } from "./answers/diff.ts";
import { explain } from "./answers/explain.ts";
import { lint, whyNot } from "./answers/lint.ts";
import { object } from "./answers/object.ts";
import { risks, escalations, powerful, diffRisks } from "./answers/risks.ts";
import { roleRules } from "./answers/role-rules.ts";
import { roleList, roles } from "./answers/roles.ts";
import { complete, search } from "./answers/search.ts";
import { subject, subjectBindings, subjects } from "./answers/subjects.ts";
import { summary } from "./answers/summary.ts";
import { whoCan } from "./answers/who-can.ts";
import { QuestionError, type Question } from "./question.ts";
import { isPartial, type State } from "./state.ts";

/** Every question, under the name that it has in the HTTP API. The server, the worker and the command all ask here. */
export const QUESTIONS = {
  summary,
  roles,
  "role-list": roleList,
  "role-rules": roleRules,
  "role-subjects": roleSubjects,
  aggregation,
  subjects,
  subject,
  "subject-bindings": subjectBindings,
  access,
  proof,
  "can-i": canI,
  "who-can": whoCan,
  complete,
  search,
  object,
  lint,
  "why-not": whyNot,
  diff,
  "diff-groups": diffGroups,
  compare,
  "can-apply": canApply,
  "who-can-apply": whoCanApply,
  explain,
  risks,
  escalations,
  powerful,
  "diff-risks": diffRisks,
} as const;

export type QuestionName = keyof typeof QUESTIONS;
export type ParamsOf<Name extends QuestionName> = z.input<(typeof QUESTIONS)[Name]["params"]>;
export type AnswerOf<Name extends QuestionName> = ReturnType<(typeof QUESTIONS)[Name]["answer"]> & {
  /** Some of the source could not be read. `summary` says what. */
  readonly partial: boolean;
};

export function isQuestionName(name: string): name is QuestionName {
  return Object.hasOwn(QUESTIONS, name);
}

/**
 * Throws a QuestionError if the parameters do not fit or name something that is not there.
 *
 * @example ask(state, "who-can", { verb: "get", resource: "secrets", namespace: "shop" }).items
 */
export function ask<Name extends QuestionName>(state: State, name: Name, params: ParamsOf<Name>): AnswerOf<Name> {
  const asked: Question = QUESTIONS[name];
  const known = Object.keys(asked.params.shape);
  const hint = known.length > 0 ? `${name} takes: ${known.join(", ")}.` : `${name} takes no parameters.`;
  // A misspelt `namespace` must not turn into an answer about the whole cluster.
  const stray = Object.entries(params).find(([key, value]) => value !== undefined && !known.includes(key));
  if (stray) throw new QuestionError(400, `There is no parameter "${stray[0]}".`, hint);
  const parsed = asked.params.safeParse(params);
  if (!parsed.success)
    throw new QuestionError(
      400,
      `The parameter "${String(parsed.error.issues[0]?.path[0])}" is missing or invalid.`,
      hint,
    );
  return { ...asked.answer(state, parsed.data), partial: isPartial(state) } as AnswerOf<Name>;
}
