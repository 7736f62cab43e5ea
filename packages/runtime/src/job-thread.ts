/** Has jobs done off the event loop, in turns and within the budget. */
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { UserError } from "@rolegraph/rbac";
import type { Result } from "./audit-messages.ts";
import { type Asker, BUDGET, type Budget, clientLeft, Turns, withinBudget } from "./turns.ts";

/** The thread may keep what it read last, so it ends when nobody has asked this long. */
const IDLE_MS = 30_000;

interface Waiting<Job> extends Asker {
  readonly job: Job;
  readonly resolve: (json: string) => void;
  readonly reject: (error: unknown) => void;
}

export class JobThread<Job> {
  private worker?: Worker;
  private isBusy = false;
  private readonly queue = new Turns<Waiting<Job>>();
  private readonly idle = setInterval(() => this.isBusy || this.endThread(), IDLE_MS).unref();

  constructor(
    private readonly script: URL,
    private readonly workerData?: unknown,
    private readonly budget: Budget = BUDGET,
  ) {}

  /** The answer as JSON. A job that is no longer wanted is dropped, or stopped. */
  run(job: Job, { caller, isWanted }: Asker): Promise<string> {
    return new Promise((resolve, reject) => {
      this.queue.add({ job, caller, isWanted, resolve, reject });
      if (!this.isBusy) void this.drain();
    });
  }

  close(): void {
    clearInterval(this.idle);
    this.endThread();
  }

  private endThread(): void {
    void this.worker?.terminate();
    this.worker = undefined;
  }

  private async drain(): Promise<void> {
    this.isBusy = true;
    for (let next = this.queue.next(); next; next = this.queue.next())
      await this.perform(next).then(next.resolve, next.reject);
    this.isBusy = false;
    this.idle.refresh();
  }

  private async perform(waiting: Waiting<Job>): Promise<string> {
    if (!waiting.isWanted()) throw clientLeft();
    const { budget, workerData } = this;
    const worker = (this.worker ??= new Worker(this.script, {
      workerData,
      resourceLimits: { maxOldGenerationSizeMb: budget.mebibytes },
    }));
    worker.unref();
    worker.postMessage(waiting.job);
    const [result] = (await withinBudget(once(worker, "message"), budget, waiting, () => this.queue.wanted()).catch(
      (error: unknown) => {
        this.endThread();
        throw error;
      },
    )) as [Result];
    if ("json" in result) return result.json;
    throw new UserError(result.message, result.hint, result.kind);
  }
}
