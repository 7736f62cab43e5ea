/** What one caller may ask of the contexts. Routes and tools get nothing but this, so none of them can forget a right. */
import { type SharedLink } from "./link-thread.ts";
import { type Asker } from "./turns.ts";
import type { SubjectAccessReviewStatus } from "@rolegraph/cluster";
import { costOf, type ProposedCall, QUESTIONS } from "@rolegraph/questions";
import { type Identity, type Request, UserError } from "@rolegraph/rbac";
import type { ContextInfo, ContextStatus, PastRestriction, StateOrComparison } from "@rolegraph/sources";

export interface AskOptions extends Asker {
  /** Fail unless the answer is of this revision. */
  readonly revision?: unknown;
}

/** An open context, as one caller sees it. */
export interface ContextView {
  state(): StateOrComparison;
  status(): ContextStatus;
  /** The answer as JSON, with the status of the State that it is about. */
  answer(call: ProposedCall, options: AskOptions): Promise<string>;
  /** Who the caller is to the API server. */
  me(): Promise<Identity>;
  review(identity: Identity, request: Request): Promise<SubjectAccessReviewStatus>;
}

export interface StatusListener {
  send(status: ContextStatus): void;
  end(): void;
}

export interface Access {
  /** Absent where every caller sees what the server's account sees. */
  readonly viewer?: Identity;
  list(): ContextInfo[];
  use(name: string): Promise<ContextView>;
  /** The State of an open context, or else one reading that is not kept. */
  peek(name: string): Promise<StateOrComparison>;
  /** Sends the status now and whenever it changes, until the function that it gives is called. */
  watch(name: string, listener: StatusListener): Promise<() => void>;
  /** Undefined if all of the context's past may be shown. */
  restrictionOfPast(name: string): Promise<PastRestriction | undefined>;
  mayReadAllOf(name: string): Promise<boolean>;
  mayOpen(shared: () => Promise<SharedLink>): Promise<boolean>;
  /** Whether the caller's rights are still those that these receipts stand for. It reads no cluster. */
  confirms(receipts: readonly string[]): Promise<boolean>;
}

/** Whether the caller's own text decides the cost: a proposed change, checks, or a long log to explain. */
export function bringsWork({ params, proposal }: ProposedCall): boolean {
  return proposal !== undefined || "policy" in params || isLong(params);
}

function isLong(params: object): boolean {
  return (
    Object.values(params)
      .flat()
      .reduce<number>((chars, value) => chars + (typeof value === "string" ? value.length : 0), 0) > LONG_TEXT_CHARS
  );
}

export function isSlow({ name, params, proposal }: ProposedCall): boolean {
  return costOf(QUESTIONS[name], params) === "slow" || proposal !== undefined || isLong(params);
}

const LONG_TEXT_CHARS = 16_384;

export function requireRevision(status: ContextStatus, { revision }: AskOptions): ContextStatus {
  if (revision === undefined || revision === status.revision) return status;
  throw new UserError("The cluster has changed since that revision.", "Start again from the first page.", "conflict");
}

/** Joins them as text, since parsing a large answer would hold up the event loop. */
export function withStatus(json: string, status: ContextStatus): string {
  return `${json.slice(0, -1)},${JSON.stringify(status).slice(1)}`;
}
