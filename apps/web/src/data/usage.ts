/** The audit log that was read in this tab. Only its summary is kept, and only in memory. */
import type { Usage } from "@rolegraph/audit";
import { describeError } from "@rolegraph/rbac";
import { proxy } from "comlink";
import { Store, useStore } from "../routing/store.ts";
import { startWorker } from "./worker-client.ts";

export interface UsageState {
  readonly usage?: Usage;
  /** From 0 to 1, while a log is being read. */
  readonly progress?: number;
  readonly error?: string;
}

const state = new Store<UsageState>({});
let worker: Worker | undefined;

export function forgetUsage(): void {
  worker?.terminate();
  state.set({});
}

/** Reads in a separate worker, so that questions are answered meanwhile. */
export function readUsage(files: readonly File[]): void {
  forgetUsage();
  const started = startWorker();
  worker = started.worker;
  state.set({ progress: 0 });
  const total = files.reduce((sum, { size }) => sum + size, 1);
  void started.api
    .readLogs(
      files,
      proxy((bytes: number) => state.get().progress !== undefined && state.set({ progress: bytes / total })),
    )
    .then(
      (usage) => state.set({ usage }),
      (error: unknown) => state.set({ error: describeError(error).message }),
    )
    .finally(() => started.worker.terminate());
}

export function useUsage(): UsageState {
  return useStore(state);
}
