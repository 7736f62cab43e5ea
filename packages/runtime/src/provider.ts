import { randomBytes } from "node:crypto";
import type { ApiClient } from "@rolegraph/cluster";
import { unwrap, type ContextInfo, type ContextStatus, type StateOrComparison } from "@rolegraph/sources";

/** A context that is ready to answer. */
export interface OpenContext {
  state(): StateOrComparison;
  health(): Omit<ContextStatus, "revision">;
  /** Set only for a live cluster. */
  readonly client?: ApiClient;
  close(): void;
}

export interface ContextProvider {
  readonly info: ContextInfo;
  /** `changed` is called whenever the context's State or health may have changed. */
  open(changed: () => void): Promise<OpenContext>;
}

export function fixedProvider(
  name: "files" | "demo",
  state: StateOrComparison,
  namespace = "default",
): ContextProvider {
  return {
    info: { name, kind: name, current: true, namespace },
    open: () => Promise.resolve({ state: () => state, health: () => ({}), close: () => undefined }),
  };
}

const PROCESS = randomBytes(4).toString("hex");

/** Differs between restarts and replicas too. */
export function revisionOf(about: StateOrComparison): string {
  return `${PROCESS}-${unwrap(about).state.policy.revision}`;
}
