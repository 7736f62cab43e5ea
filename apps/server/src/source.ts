import { randomBytes } from "node:crypto";
import type { ApiClient } from "@rolegraph/cluster";
import type { ContextInfo, ContextStatus, State } from "@rolegraph/questions";

/** A context that is ready to answer. */
export interface OpenContext {
  state(): State;
  health(): Omit<ContextStatus, "revision">;
  /** Absent unless it is a live cluster. */
  readonly client?: ApiClient;
  close(): void;
}

export interface ContextProvider {
  readonly info: ContextInfo;
  /** `changed` is called whenever its state or health may have changed. */
  open(changed: () => void): Promise<OpenContext>;
}

export function fixedProvider(name: "files" | "demo", state: State, namespace = "default"): ContextProvider {
  return {
    info: { name, kind: name, current: true, namespace },
    open: () => Promise.resolve({ state: () => state, health: () => ({}), close: () => undefined }),
  };
}

const PROCESS = randomBytes(4).toString("hex");

/** Differs between restarts and replicas too. */
export function revisionOf({ policy }: State): string {
  return `${PROCESS}-${policy.revision}`;
}
