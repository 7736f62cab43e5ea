/** Runs a handler, and adds what every answer has. It knows no table, so one question can ask another. */
import { unknownBindingsOf } from "@rolegraph/audit";
import { policyCovering } from "@rolegraph/clouds";
import { dropsInput } from "@rolegraph/manifests";
import { EMPTY_SNAPSHOT, formatGap, type Gap, memoize, openGaps, Policy, UserError } from "@rolegraph/rbac";
import { changedGapsOf, newProblemsOf, requireCoverage, type StateOrComparison, unwrap } from "@rolegraph/sources";
import { type Inputs, requireInputs } from "./inputs.ts";
import { checkNamespace } from "./params/namespace.ts";
import type { Question } from "./question.ts";
import { gapsOverNamespace, gapsOverPatterns } from "./unknown-namespaces.ts";
import { unreadFor } from "./unread.ts";
import { earnedVerdict } from "./verdict.ts";

export interface Completeness {
  /** What could not be read, and could change this answer. Every "none" and every count is subject to it. */
  readonly unread: readonly Gap[];
  /** Something is unread, the input has objects that the API server would refuse, or an audit log has unusable records. */
  readonly partial: boolean;
  /** How many gaps and paths rolegraph.yaml closes, if any. */
  readonly closedGaps?: number;
  /** In an answer about a change: how many gaps are the same on both sides, if any. */
  readonly unchangedGaps?: number;
}

const closedGapsIn = memoize((policy: Policy): number => {
  const { snapshot } = policy;
  if (!snapshot.closed) return 0;
  const unknown = unknownBindingsOf(policy).map(({ gap }) => gap);
  const people = snapshot.closed.patterns.filter((pattern) => /^(?:user|group):/.test(pattern));
  return snapshot.closed.count + people.length + unknown.length - openGaps(unknown, snapshot).length;
});

function sidesOf(about: StateOrComparison | undefined, isStateless: boolean): ReturnType<typeof unwrap> {
  if (isStateless) return { state: { policy: new Policy(EMPTY_SNAPSHOT), file: { snapshot: EMPTY_SNAPSHOT } } };
  if (about) return unwrap(about);
  throw new UserError("This question is about roles and bindings, and none are given.", "Pass a state to `ask`.");
}

/** With what the clouds grant in the namespace, and on the custom resource, that the question names. */
function covering(about: StateOrComparison, { namespace, resource }: Record<string, unknown>): StateOrComparison {
  if ("after" in about) return about;
  const policy = policyCovering(about.policy, {
    namespaces: typeof namespace === "string" && !/[*?,]/.test(namespace) ? [namespace] : [],
    groups: typeof resource === "string" ? (/^[^./]*\.([^/]*)/.exec(resource)?.slice(1) ?? []) : [],
  });
  return policy === about.policy ? about : { ...about, policy };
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
  const { state, comparison } = sidesOf(about && covering(about, parsed), question.isStateless?.(parsed) ?? false);
  const states = comparison ? [comparison.before, state] : [state];
  for (const each of states) requireCoverage(each, () => dependsOn.focus?.(each.policy, parsed));
  if (typeof parsed.namespace === "string" && dependsOn.namespace) checkNamespace(state.policy, parsed.namespace);
  const answer: Partial<Completeness> & { verdict?: string } = question.handler(
    state,
    parsed,
    comparison,
    inputs as Required<Inputs>,
  );
  const gaps = [
    ...unreadFor(dependsOn, states, { policy: state.policy, params: parsed, comparison }, answer),
    ...gapsOverNamespace(state, dependsOn.namespace?.(parsed, answer)),
    ...gapsOverPatterns(states, dependsOn.namespacePatterns?.(parsed)),
  ];
  const change = dependsOn.isAboutChange ? comparison : undefined;
  const problems = change ? newProblemsOf(change) : states.flatMap(({ policy }) => policy.snapshot.problems);
  const { unread } = mergeGaps([{ unread: [...(answer.unread ?? []), ...gaps], partial: false }]);
  const [closedGaps, unchangedGaps] = [closedGapsIn(state.policy), change ? changedGapsOf(change).unchanged : 0];
  const completeness: Completeness = {
    partial: answer.partial === true || unread.length > 0 || problems.some(dropsInput),
    unread,
    ...(closedGaps > 0 && { closedGaps }),
    ...(unchangedGaps > 0 && { unchangedGaps }),
  };
  // The handler has weighed the gaps that it found itself.
  const verdict = answer.verdict === "pass" && { verdict: earnedVerdict("pass", gaps) };
  return { ...answer, ...verdict, ...completeness } as ReturnType<Entry["handler"]> & Completeness;
}

/** For a result that is made of several answers. */
export function mergeGaps(answers: readonly Completeness[]): Completeness {
  const unread = new Map(answers.flatMap((each) => each.unread).map((gap) => [formatGap(gap), gap]));
  const { closedGaps, unchangedGaps } = answers[0] ?? {};
  return { partial: answers.some(({ partial }) => partial), unread: [...unread.values()], closedGaps, unchangedGaps };
}
