import { type Asker, type Budget, clientLeft, Turns, withinBudget } from "./turns.ts";
import { on } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import type { Progress } from "@rolegraph/audit";
import type { SnapshotFile } from "@rolegraph/manifests";
import { getOrCreate, UserError } from "@rolegraph/rbac";
import { type StateOrComparison, unwrap } from "@rolegraph/sources";
import { type Delta, type FreshObjects, type Job, listsOf, type Message, type Result } from "./audit-messages.ts";
import { deltaOf } from "./list-delta.ts";

/** Copying this many objects to the thread takes a few milliseconds. */
const BATCH_SIZE = 1000;
/** The thread holds a copy of the cluster and every audit's results, so it ends when nobody has asked or watched this long. */
const IDLE_MS = 30_000;

/** Gives the newest State of a context, or of a view of it. Jobs with the same function are about the same thing. */
export type Latest = () => StateOrComparison;

interface Waiting extends Asker {
  readonly job: Job;
  readonly latest: Latest;
  /** Counts the jobs in the order of their arrival. */
  readonly number: number;
  readonly resolve: (answer: { json: string; state: StateOrComparison }) => void;
  readonly reject: (error: unknown) => void;
}

export interface AuditorOptions {
  readonly onProgress?: () => void;
  readonly isWatched?: () => boolean;
  /** For work whose size the callers choose. */
  readonly budget?: Budget;
}

/** Has one context's slow questions answered off the event loop, so that quick ones never wait for them. */
export class Auditor {
  private readonly queue = new Turns<Waiting>();
  private arrived = 0;
  private thread?: { readonly worker: Worker; sent?: StateOrComparison };

  isBusy = false;
  /** Set to 1, it makes the thread give up its job. */
  private readonly abandoned = new Int32Array(new SharedArrayBuffer(4));
  private readonly idle = setInterval(
    () => this.isBusy || this.options.isWatched?.() || this.endThread(),
    IDLE_MS,
  ).unref();
  private running?: Latest;
  private progress?: Progress;

  constructor(
    private readonly script: URL,
    private readonly options: AuditorOptions,
  ) {}

  /** The answer as JSON, and the state that it is about. One that is no longer wanted is dropped, or stopped. */
  ask(job: Job, latest: Latest, { caller, isWanted }: Asker): Promise<{ json: string; state: StateOrComparison }> {
    return new Promise((resolve, reject) => {
      this.queue.add({ job, latest, caller, isWanted, number: ++this.arrived, resolve, reject });
      if (!this.isBusy) void this.drain();
    });
  }

  progressOf(latest: Latest): Progress | undefined {
    return this.running === latest ? this.progress : undefined;
  }

  /** The next job is about another cluster. */
  forget(): void {
    this.running = undefined;
    if (this.thread) this.thread.sent = undefined;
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
    this.isBusy = true;
    const states = new Map<Latest, { state: StateOrComparison; upTo: number }>();
    for (let next = this.queue.next(); next; next = this.queue.next()) {
      const { latest, number, resolve, reject } = next;
      if (number > (states.get(latest)?.upTo ?? 0)) states.delete(latest);
      const { state } = getOrCreate(states, (this.running = latest), () => ({ state: latest(), upTo: this.arrived }));
      if (next.isWanted()) await this.run(next, state).then((json) => resolve({ json, state }), reject);
      else reject(clientLeft());
      const waitedFor = new Set(this.queue.wanted().map((each) => each.latest));
      for (const each of states.keys()) if (!waitedFor.has(each)) states.delete(each);
    }
    this.isBusy = false;
    this.idle.refresh();
  }

  private async run(waiting: Waiting, state: StateOrComparison): Promise<string> {
    const resourceLimits = { maxOldGenerationSizeMb: this.options.budget?.mebibytes };
    const thread = (this.thread ??= {
      worker: new Worker(this.script, { workerData: this.abandoned, resourceLimits }),
    });
    thread.worker.ref();

    Atomics.store(this.abandoned, 0, 0);
    const input =
      thread.sent === state
        ? {}
        : { delta: await sendDifference(thread.worker, thread.sent, state), change: unwrap(state).comparison?.change };
    thread.worker.postMessage({ ...waiting.job, ...input });
    thread.sent = state;
    const result = await this.resultFrom(thread.worker, waiting);
    if ("json" in result) return result.json;
    throw new UserError(result.message, result.hint, result.kind);
  }

  private async awaitResult(worker: Worker, { isWanted }: Asker): Promise<Result> {
    for await (const [message] of on(worker, "message") as AsyncIterable<[Message]>) {
      if (!("progress" in message)) return message;
      if (worker !== this.thread?.worker) break;
      this.report(message.progress);
      // The next job often needs the same audit, so the work stops only when no job at all is wanted.
      if (!isWanted() && this.queue.wanted().length === 0) Atomics.store(this.abandoned, 0, 1);
    }
    throw new Error("The audit thread ended without an answer.");
  }

  private async resultFrom(worker: Worker, asker: Asker): Promise<Result> {
    const [{ budget }, result] = [this.options, this.awaitResult(worker, asker)];
    try {
      return await (budget ? withinBudget(result, budget, asker, () => this.queue.wanted()) : result);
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
    this.options.onProgress?.();
  }
}

/** Under a change, the thread is given the State before it. */
function fileOf(about: StateOrComparison): SnapshotFile {
  const { state, comparison } = unwrap(about);
  return (comparison?.before ?? state).file;
}

/** Sends the objects that the thread lacks, with a turn of the event loop after each batch. */
async function sendDifference(
  worker: Worker,
  sent: StateOrComparison | undefined,
  next: StateOrComparison,
): Promise<Delta> {
  const [known, file, fresh]: [ReturnType<typeof listsOf>, SnapshotFile, unknown[]] = [
    listsOf(sent && fileOf(sent).snapshot),
    fileOf(next),
    [],
  ];
  const lists = new Map(
    Array.from(listsOf(file.snapshot), ([name, list]) => [name, deltaOf(known.get(name) ?? [], list, fresh)]),
  );
  for (let at = 0; at < fresh.length; at += BATCH_SIZE) {
    worker.postMessage(JSON.stringify(fresh.slice(at, at + BATCH_SIZE)) satisfies FreshObjects);
    await nextTurn();
  }
  return {
    file: {
      ...file,
      snapshot: { ...file.snapshot, ...Object.fromEntries(Array.from(lists.keys(), (name) => [name, []])) },
    },
    lists,
    isFirst: sent === undefined,
  };
}
