import { randomBytes, randomInt } from "node:crypto";
import type { ApiClient, ClusterIdentity, SubjectAccessReviewStatus } from "@rolegraph/cluster";
import { type Identity, memoize, Policy, type Request } from "@rolegraph/rbac";
import { type ContextInfo, type ContextStatus, type StateOrComparison, unwrap } from "@rolegraph/sources";

/** A context that is ready to answer. */
export interface OpenContext {
  state(): StateOrComparison;
  health(): Omit<ContextStatus, "revision">;
  /** Set only for a live cluster. */
  readonly client?: ApiClient;
  identify?(): Promise<ClusterIdentity>;
  close(): void;
}

export interface ContextProvider {
  readonly info: ContextInfo;
  /** `changed` is called whenever the context's State or health may have changed. */
  open(changed: () => void, reconnected?: () => void): Promise<OpenContext>;
  /** Reads the State once, and keeps nothing. */
  read(): Promise<StateOrComparison>;
  /** The API server's verdict. Set only for a live cluster, which need not be open for it. */
  review?(identity: Identity, request: Request, until: AbortSignal): Promise<SubjectAccessReviewStatus>;
}

/** A source that never changes. `read` is called whenever it is opened. */
export function fixedProvider(info: ContextInfo, read: () => Promise<StateOrComparison>): ContextProvider {
  return {
    info,
    read,
    async open() {
      const state = await read();
      return { state: () => state, health: () => ({}), close: () => undefined };
    },
  };
}

const revisionOfPolicy = memoize((_: Policy) => `${randomBytes(4).toString("hex")}-${randomInt(2 ** 32)}`);

/** Random, so it differs between restarts and replicas too, and tells a viewer nothing of the changes that they do not see. */
export function revisionOf(about: StateOrComparison): string {
  return revisionOfPolicy(unwrap(about).state.policy);
}
