import { on } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import type { Progress } from "@rolegraph/audit";
import { getOrCreate, UserError } from "@rolegraph/rbac";
import { type State, type StateOrComparison, unwrap } from "@rolegraph/sources";
import { type Delta, type FreshObjects, type Job, LISTS, type Message, type Result } from "./audit-messages.ts";

/** Copying this many objects to the thread takes a few milliseconds. */
const BATCH_SIZE = 1000;
/** The thread holds a copy of the cluster and every audit's results, so it ends when nobody has asked or watched this long. */
const IDLE_MS = 30_000;

/** Gives the newest State of a context, or of a view of it. Jobs with the same function are about the same thing. */
export type Latest = () => StateOrComparison;

interface Waiting {
  readonly job: Job;
  readonly latest: Latest;
  readonly isWanted: () => boolean;
  readonly resolve: (answer: { json: string; state: StateOrComparison }) => void;
  readonly reject: (error: unknown) => void;
}

/** Has one context's slow questions answered off the event loop, so that quick ones never wait for them. */
export class Auditor {
  private readonly queue: Waiting[] = [];
  private thread?: { readonly worker: Worker; ids: WeakMap<object, number>; sent?: StateOrComparison };
  private lastId = 0;
  private busy = false;
  /** The job that is running, and those that will be answered from the same state. */
  private round: Waiting[] = [];
  /** Set to 1, it makes the thread give up its job. */
  private readonly abandoned = new Int32Array(new SharedArrayBuffer(4));
  private readonly idle = setInterval(() => this.busy || this.isWatched() || this.endThread(), IDLE_MS).unref();
  private running?: Latest;
  private progress?: Progress;

  constructor(
    private readonly script: URL,

    private readonly onProgress: () => void,
    private readonly isWatched: () => boolean,
  ) {}

  /** The answer as JSON, and the state that it is about. One that is no longer wanted is dropped, or stopped. */
  ask(job: Job, latest: Latest, isWanted: () => boolean): Promise<{ json: string; state: StateOrComparison }> {
    return new Promise((resolve, reject) => {
      this.queue.push({ job, latest, isWanted, resolve, reject });
      if (!this.busy) void this.drain();
    });
  }

  progressOf(latest: Latest): Progress | undefined {
    return this.running === latest ? this.progress : undefined;
  }

  close(): void {
    clearInterval(this.idle);
    this.endThread();
  }

  private endThread(): void {
    void this.thread?.worker.terminate();
    this.thread = undefined;
  }

  /** All that wait are answered from one state, the newest, so that a storm of changes cannot cost an audit each. */
  private async drain(): Promise<void> {
    this.busy = true;
    while (this.queue.length > 0) {
      const states = new Map<Latest, StateOrComparison>();
      for (const { job, latest, isWanted, resolve, reject } of (this.round = this.queue.splice(0))) {
        const state = getOrCreate(states, (this.running = latest), latest);
        if (isWanted()) await this.run(job, state).then((json) => resolve({ json, state }), reject);
        else reject(new UserError("The client left before its turn.", "Ask again.", 408));
      }
    }
    this.round = [];
    this.busy = false;
    this.idle.refresh();
  }

  private async run(job: Job, state: StateOrComparison): Promise<string> {
    const thread = (this.thread ??= {
      worker: new Worker(this.script, { workerData: this.abandoned }),
      ids: new WeakMap(),
    });
    thread.worker.ref();
    const { state: after, comparison } = unwrap(state);
    Atomics.store(this.abandoned, 0, 0);
    const input =
      thread.sent === state
        ? {}
        : { delta: await this.deltaTo(comparison?.before ?? after, thread), change: comparison?.change };
    thread.worker.postMessage({ ...job, ...input });
    thread.sent = state;
    const result = await this.resultFrom(thread.worker);
    if ("json" in result) return result.json;
    throw new UserError(result.message, result.hint, result.status);
  }

  private async resultFrom(worker: Worker): Promise<Result> {
    try {
      for await (const [message] of on(worker, "message") as AsyncIterable<[Message]>) {
        if (!("progress" in message)) return message;
        this.report(message.progress);
        // The next job often needs the same audit, so the work stops only when no job at all is wanted.
        if (![...this.round, ...this.queue].some(({ isWanted }) => isWanted())) Atomics.store(this.abandoned, 0, 1);
      }
      throw new Error("The audit thread ended without an answer.");
    } catch (error) {
      this.endThread();
      throw error;
    } finally {
      if (this.progress) this.report(undefined);
      // Only a job keeps the process alive.
      worker.unref();
    }
  }

  private report(progress: Progress | undefined): void {
    this.progress = progress;
    this.onProgress();
  }

  /** Sends the objects that the thread lacks, with a turn of the event loop after each batch. */
  private async deltaTo({ file }: State, thread: { worker: Worker; ids: WeakMap<object, number> }): Promise<Delta> {
    const known = thread.ids;
    // The thread keeps only the objects of the last state, so only those may count as known.
    thread.ids = new WeakMap();
    const ids: Uint32Array[] = [];
    const fresh: FreshObjects[number][] = [];
    for (const list of LISTS) {
      const numbers = new Uint32Array(file.snapshot[list].length);
      for (const [index, object] of file.snapshot[list].entries()) {
        const id = known.get(object) ?? (fresh.push([++this.lastId, object]), this.lastId);
        thread.ids.set(object, (numbers[index] = id));
        if (fresh.length < BATCH_SIZE) continue;
        thread.worker.postMessage(fresh.splice(0));
        await nextTurn();
      }
      ids.push(numbers);
    }
    thread.worker.postMessage(fresh);
    return {
      file: { ...file, snapshot: { ...file.snapshot, ...Object.fromEntries(LISTS.map((list) => [list, []])) } },
      ids,
    };
  }
}
