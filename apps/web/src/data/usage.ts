/** The audit log that was read in this tab. Only its summary is kept, and only in memory. */
import type { Usage } from "@rolegraph/audit";
import { describeError } from "@rolegraph/rbac";
import { proxy } from "comlink";
import { useSyncExternalStore } from "react";
import { startWorker } from "./worker-client.ts";

export interface UsageState {
  readonly usage?: Usage;
  /** From 0 to 1, while a log is being read. */
  readonly progress?: number;
  readonly error?: string;
}

let state: UsageState = {};
let worker: Worker | undefined;
const listeners = new Set<() => void>();

function set(next: UsageState): void {
  state = next;
  for (const listener of listeners) listener();
}

export function forgetUsage(): void {
  worker?.terminate();
  set({});
}

/** In a worker of its own, so that questions are answered meanwhile. */
export function readUsage(files: readonly File[]): void {
  forgetUsage();
  const started = startWorker();
  worker = started.worker;
  set({ progress: 0 });
  void started.api
    .readLogs(
      files,
      proxy((progress: number) => state.progress !== undefined && set({ progress })),
    )
    .then(
      (usage) =>
        set(
          usage.requests > 0
            ? { usage }
            : { error: "That holds no audit event. Give the API server's audit log: JSON Lines, plain or gzipped." },
        ),
      (error: unknown) => set({ error: describeError(error).message }),
    )
    .finally(() => started.worker.terminate());
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useUsage(): UsageState {
  return useSyncExternalStore(subscribe, () => state);
}
