/** Runs a handler, and adds what every answer has. It knows no table, so one question can ask another. */
import { dropsInput } from "@rolegraph/manifests";
import { EMPTY_SNAPSHOT, formatGap, type Gap, Policy, UserError } from "@rolegraph/rbac";
import { requireCoverage, type StateOrComparison, unwrap } from "@rolegraph/sources";
import { type Inputs, requireInputs } from "./inputs.ts";
import { checkNamespace } from "./params/namespace.ts";
import type { Question } from "./question.ts";
import { gapsOverNamespace, gapsOverPatterns } from "./unknown-namespaces.ts";
import { unreadFor } from "./unread.ts";

export interface Completeness {
  /** What could not be read, and could change this answer. Every "none" and every count is subject to it. */
  readonly unread: readonly Gap[];
  /** Something is unread, the input has objects that the API server would refuse, or an audit log has unusable records. */
  readonly partial: boolean;
}

function sidesOf(about: StateOrComparison | undefined, isStateless: boolean): ReturnType<typeof unwrap> {
  if (isStateless) return { state: { policy: new Policy(EMPTY_SNAPSHOT), file: { snapshot: EMPTY_SNAPSHOT } } };
  if (about) return unwrap(about);
  throw new UserError("This question is about roles and bindings, and none are given.", "Pass a state to `ask`.");
}

/** `params` are parsed already. A handler's own `partial` and `unread` are kept. */
export function runQuestion<Entry extends Pick<Question, "handler">>(
  entry: Entry,
  about: StateOrComparison | undefined,
  params: Partial<Parameters<Entry["handler"]>[1]>,
  inputs: Inputs = {},
): ReturnType<Entry["handler"]> & Completeness {
  const question = entry as unknown as Question;
  const parsed: Record<string, unknown> = params;
  const { dependsOn } = question;
  requireInputs(question.needs ?? [], inputs);
  const { state, comparison } = sidesOf(about, question.isStateless?.(parsed) ?? false);
  const states = comparison ? [comparison.before, state] : [state];
  for (const each of states) requireCoverage(each, () => dependsOn.focus?.(each.policy, parsed));
  if (typeof parsed.namespace === "string" && dependsOn.namespace) checkNamespace(state.policy, parsed.namespace);
  const answer: Partial<Completeness> = question.handler(state, parsed, comparison, inputs as Required<Inputs>);
  const gaps = [
    ...(answer.unread ?? []),
    ...unreadFor(dependsOn, states, { policy: state.policy, params: parsed, comparison }, answer),
    ...gapsOverNamespace(state, dependsOn.namespace?.(parsed, answer)),
    ...gapsOverPatterns(states, dependsOn.namespacePatterns?.(parsed)),
  ];
  const unread = [...new Map(gaps.map((gap) => [formatGap(gap), gap])).values()];
  const hasRefused = states.some(({ policy }) => policy.snapshot.problems.some(dropsInput));
  const partial = answer.partial === true || unread.length > 0 || hasRefused;
  return { ...answer, partial, unread } as ReturnType<Entry["handler"]> & Completeness;
}

/** For a result that is made of several answers. */
export function mergeGaps(answers: readonly Completeness[]): Completeness {
  const unread = new Map(answers.flatMap((each) => each.unread).map((gap) => [formatGap(gap), gap]));
  return { partial: answers.some(({ partial }) => partial), unread: [...unread.values()] };
}
