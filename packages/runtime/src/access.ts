/** What one caller may ask of the contexts. Routes and tools get nothing but this, so none of them can forget a right. */
import type { SubjectAccessReviewStatus } from "@rolegraph/cluster";
import type { SnapshotFile } from "@rolegraph/manifests";
import { costOf, type ProposedCall, QUESTIONS } from "@rolegraph/questions";
import { type Identity, type Request, UserError } from "@rolegraph/rbac";
import type { ContextInfo, ContextStatus, PastRestriction, StateOrComparison } from "@rolegraph/sources";

export interface AskOptions {
  /** Fail unless the answer is of this revision. */
  readonly revision?: unknown;
  readonly isWanted: () => boolean;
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
  mayOpen(shared: () => SnapshotFile): Promise<boolean>;
  /** Whether the caller's rights are still those that these receipts stand for. It reads no cluster. */
  confirms(receipts: readonly string[]): Promise<boolean>;
}

/** The thread also takes what is costly only by its text: a proposed change, or a long log to explain. */
export function isSlow({ name, params, proposal }: ProposedCall): boolean {
  return (
    costOf(QUESTIONS[name], params) === "slow" ||
    proposal !== undefined ||
    Object.values(params).some((value) => typeof value === "string" && value.length > LONG_TEXT_CHARS)
  );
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
