import type * as z from "zod/mini";
import { accessGraph } from "./answers/access-graph.ts";
import { accessReview } from "./answers/access-review.ts";
import { access } from "./answers/access.ts";
import { aggregation } from "./answers/aggregation.ts";
import { canApply } from "./answers/can-apply.ts";
import { canI } from "./answers/can-i.ts";
import { check } from "./answers/check.ts";
import { compare } from "./answers/compare.ts";
import { complete } from "./answers/complete.ts";
import { controls } from "./answers/controls.ts";
import { derive } from "./answers/derive.ts";
import { diffCauses } from "./answers/diff-causes.ts";
import { diffChecks } from "./answers/diff-checks.ts";
import { diffGroups } from "./answers/diff-groups.ts";
import { diffRisks } from "./answers/diff-risks.ts";
import { diff } from "./answers/diff.ts";
import { drift } from "./answers/drift.ts";
import { escalations } from "./answers/escalations.ts";
import { explain } from "./answers/explain.ts";
import { fix } from "./answers/fix.ts";
import { gate } from "./answers/gate.ts";
import { history } from "./answers/history.ts";
import { inputsQuestion } from "./answers/inputs.ts";
import { lint } from "./answers/lint.ts";
import { namespaceQuestion } from "./answers/namespace.ts";
import { namespaces } from "./answers/namespaces.ts";
import { object } from "./answers/object.ts";
import { operatorFeeders } from "./answers/operator-feeders.ts";
import { powerful } from "./answers/powerful.ts";
import { profile } from "./answers/profile.ts";
import { proof } from "./answers/proof.ts";
import { replayQuestion } from "./answers/replay.ts";
import { risks } from "./answers/risks.ts";
import { roleList } from "./answers/role-list.ts";
import { roleRules } from "./answers/role-rules.ts";
import { roleSubjects } from "./answers/role-subjects.ts";
import { roles } from "./answers/roles.ts";
import { search } from "./answers/search.ts";
import { startingPolicyQuestion } from "./answers/starting-policy.ts";
import { subjectBindings } from "./answers/subject-bindings.ts";
import { subject } from "./answers/subject.ts";
import { subjects } from "./answers/subjects.ts";
import { summary } from "./answers/summary.ts";
import { timeline } from "./answers/timeline.ts";
import { triage } from "./answers/triage.ts";
import { usage } from "./answers/usage.ts";
import { whoCanApply } from "./answers/who-can-apply.ts";
import { whoCanQuestion } from "./answers/who-can.ts";
import { whyNot } from "./answers/why-not.ts";
import type { Question } from "./question.ts";
import type { Completeness } from "./run-question.ts";

/** Every question, under the name that it has in the HTTP API. Adding one takes its own file and a line here. */
export const QUESTIONS = {
  summary,
  inputs: inputsQuestion,
  roles,
  "role-list": roleList,
  "role-rules": roleRules,
  "role-subjects": roleSubjects,
  aggregation,
  "operator-feeders": operatorFeeders,
  subjects,
  subject,
  "subject-bindings": subjectBindings,
  access,
  proof,
  "can-i": canI,
  "who-can": whoCanQuestion,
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
  "diff-causes": diffCauses,
  check,
  "diff-checks": diffChecks,
  gate,
  "starting-policy": startingPolicyQuestion,
  derive,
  triage,
  fix,
  controls,
  "access-graph": accessGraph,
  "access-review": accessReview,
  namespaces,
  namespace: namespaceQuestion,
  drift,
  profile,
  usage,
  replay: replayQuestion,
  history,
  timeline,
} as const;

export type QuestionName = keyof typeof QUESTIONS;
type Entry<Name extends QuestionName> = (typeof QUESTIONS)[Name];

export type ParamsOf<Name extends QuestionName> = {
  [Each in Name]: z.input<z.ZodMiniObject<Entry<Each>["params"] & NonNullable<Entry<Each>["refinements"]>>>;
}[Name];
export type AnswerOf<Name extends QuestionName> = ReturnType<Entry<Name>["handler"]> & Completeness;
export type ItemOf<Name extends QuestionName> =
  AnswerOf<Name> extends { items: readonly (infer Item)[] } ? Item : never;
export type QuestionCall = { [Name in QuestionName]: readonly [Name, ParamsOf<Name>] }[QuestionName];

export const QUESTION_ENTRIES = Object.entries(QUESTIONS) as [QuestionName, Question][];

export function isQuestionName(name: string): name is QuestionName {
  return Object.hasOwn(QUESTIONS, name);
}

export type Aggregation = AnswerOf<"aggregation">;
export type AggregateView = Aggregation["aggregates"][number];
