/** One piece of work over many contexts. */
import { isRecord } from "@rolegraph/manifests";
import { GATE_VERDICTS, type GateVerdict, worstVerdict } from "@rolegraph/questions";
import { describeError, type Gap, Glob, joinWords, type Snapshot, UserError } from "@rolegraph/rbac";
import pLimit from "p-limit";

export const FLEET_CONCURRENCY = 4;
export const FLEET_TIMEOUT_SECONDS = 30;

export interface Unreachable {
  readonly context: string;
  readonly cause: string;
  readonly hint: string;
}

export interface FleetOutcome<Answer> {
  /** Both in the order of the contexts. */
  readonly answers: readonly (readonly [context: string, answer: Answer])[];
  readonly unreachable: readonly Unreachable[];
}

/** Patterns have commas between them. Throws a UserError for one that picks nothing, which is most likely misspelt. */
export function contextsMatching(names: readonly string[], patterns = "*"): string[] {
  const globs = patterns.split(",").map((text) => new Glob(text.trim()));
  const idle = globs.find((glob) => !names.some((name) => glob.matches(name)));
  if (idle)
    throw new UserError(
      `No context matches "${idle.text}".`,
      names.length > 0 ? `The contexts are ${joinWords(names, 20)}.` : "No context is configured.",
      "not-found",
    );
  return names.filter((name) => globs.some((glob) => glob.matches(name)));
}

/**
 * A few contexts at a time. `work` must keep nothing but its answer, so that each cluster is let go before the next is
 * read. A failure is that context's alone.
 */
export async function overFleet<Answer>(
  contexts: readonly string[],
  work: (context: string) => Promise<Answer>,
  {
    concurrency = FLEET_CONCURRENCY,
    onProgress,
  }: { concurrency?: number; onProgress?: (done: number, running: readonly string[]) => void } = {},
): Promise<FleetOutcome<Answer>> {
  const running = new Set<string>();
  let done = 0;
  const outcomes = await pLimit(concurrency).map(contexts, async (context) => {
    onProgress?.(done, [...running.add(context)]);
    try {
      return [context, await work(context)] as const;
    } catch (error) {
      const { message: cause, hint } = describeError(error);
      return { context, cause, hint };
    } finally {
      running.delete(context);
      onProgress?.(++done, [...running]);
    }
  });
  return {
    answers: outcomes.filter((each) => "length" in each),
    unreachable: outcomes.filter((each) => "cause" in each),
  };
}

/** A cluster that let nothing be listed has given no answer, not an empty one. */
export function requireSomeRbac({ roles, bindings, gaps: [first] }: Snapshot): void {
  if (first && roles.length + bindings.length === 0)
    throw new UserError(
      `No role or binding could be read: ${first.reason}.`,
      "Ask for the right to list them.",
      "cluster-failed",
    );
}

/** One context's answer. */
export interface FleetPart {
  readonly items?: readonly unknown[];
  readonly verdict?: string;
  readonly allowed?: boolean;
  readonly partial?: boolean;
  readonly unread?: readonly Gap[];
}

export interface FleetAnswer {
  /** The worst of the contexts' verdicts, if they have one. */
  readonly verdict?: GateVerdict;
  readonly items: readonly object[];
  /** All else that each context's answer holds. */
  readonly contexts: readonly object[];
  readonly unreachable: readonly Unreachable[];
  readonly unread: readonly (Gap & { readonly context: string })[];
  readonly partial: boolean;
}

export function joinAnswers({ answers, unreachable }: FleetOutcome<FleetPart>): FleetAnswer {
  const verdicts = GATE_VERDICTS.filter((each) => answers.some(([, { verdict }]) => verdict === each));
  // A decision of `can-i` may be unknown too, and is no verdict on the fleet.
  const isJudged =
    answers.length > 0 &&
    answers.every(([, { verdict, allowed }]) => allowed === undefined && verdicts.some((each) => each === verdict));
  return {
    ...(isJudged && { verdict: worstVerdict([...verdicts, unreachable.length > 0 ? "unknown" : "pass"]) }),
    partial: unreachable.length > 0 || answers.some(([, { partial }]) => partial),
    unreachable,
    unread: answers.flatMap(([context, { unread = [] }]) => unread.map((gap) => ({ context, ...gap }))),
    contexts: answers.map(([context, { items, unread, ...rest }]) => ({ context, ...rest })),
    items: answers.flatMap(([context, { items = [] }]) =>
      items.map((item) => (isRecord(item) ? { context, ...item } : { context, value: item })),
    ),
  };
}
