import { randomBytes } from "node:crypto";
import type { ApiClient, ClusterIdentity } from "@rolegraph/cluster";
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
  open(changed: () => void): Promise<OpenContext>;
  /** Reads the State once, and keeps nothing. */
  read(): Promise<StateOrComparison>;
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

const PROCESS = randomBytes(4).toString("hex");

/** Differs between restarts and replicas too. */
export function revisionOf(about: StateOrComparison): string {
  return `${PROCESS}-${unwrap(about).state.policy.revision}`;
}
