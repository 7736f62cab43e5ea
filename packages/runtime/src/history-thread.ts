/** Has the past read off the event loop. */
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { ProposedCall } from "@rolegraph/questions";
import { UserError } from "@rolegraph/rbac";
import type { PastRestriction } from "@rolegraph/sources";
import pLimit from "p-limit";
import type { Result } from "./audit-messages.ts";

/** The thread keeps the last state that it read, so it ends when nobody has asked this long. */
const IDLE_MS = 30_000;

export type HistoryJob = { readonly context: string; readonly viewer?: PastRestriction } & (
  | { readonly type: "timeline" | "history"; readonly params: object }
  | { readonly type: "snapshot"; readonly at: number }
  | { readonly type: "question"; readonly at: number; readonly call: ProposedCall }
);

export class HistoryThread {
  private worker?: Worker;
  private readonly inTurn = pLimit(1);
  private readonly idle = setInterval(() => this.inTurn.activeCount > 0 || this.endThread(), IDLE_MS).unref();

  constructor(
    private readonly script: URL,
    private readonly folder: string,
  ) {}

  /** The answer as JSON. Jobs take turns, and one whose `signal` aborts is dropped or stopped. */
  run(job: HistoryJob, signal: AbortSignal): Promise<string> {
    return this.inTurn(() => this.perform(job, signal)).finally(() => this.idle.refresh());
  }

  close(): void {
    clearInterval(this.idle);
    this.endThread();
  }

  private endThread(): void {
    void this.worker?.terminate();
    this.worker = undefined;
  }

  private async perform(job: HistoryJob, signal: AbortSignal): Promise<string> {
    const left = new UserError("The client left.", "Ask again.", "abandoned");
    if (signal.aborted) throw left;
    const worker = (this.worker ??= new Worker(this.script, { workerData: this.folder }));
    worker.unref();
    worker.postMessage(job);
    const [result] = (await once(worker, "message", { signal }).catch((error: unknown) => {
      this.endThread();
      throw signal.aborted ? left : error;
    })) as [Result];
    if ("json" in result) return result.json;
    throw new UserError(result.message, result.hint, result.kind);
  }
}
