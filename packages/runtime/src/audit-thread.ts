import { on } from "node:events";
import { Worker } from "node:worker_threads";
import type { Progress } from "@rolegraph/audit";
import type { QuestionName } from "@rolegraph/questions";
import { UserError } from "@rolegraph/rbac";
import { unwrap, type State, type StateOrComparison } from "@rolegraph/sources";
import { LISTS, type Delta, type Job, type Message, type Result } from "./audit-messages.ts";

interface Waiting {
  readonly job: Job;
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
  progress?: Progress;

  constructor(
    private readonly script: URL,
    private readonly latest: () => StateOrComparison,
    private readonly onProgress: () => void,
  ) {}

  /** The answer as JSON, and the state that it is about. One that is no longer wanted when its turn comes is dropped. */
  ask(
    name: QuestionName,
    params: object,
    isWanted: () => boolean,
  ): Promise<{ json: string; state: StateOrComparison }> {
    return new Promise((resolve, reject) => {
      this.queue.push({ job: { name, params }, isWanted, resolve, reject });
      if (!this.busy) void this.drain();
    });
  }

  close(): void {
    void this.thread?.worker.terminate();
    this.thread = undefined;
  }

  /** All that wait are answered from one state, the newest, so that a storm of changes cannot cost an audit each. */
  private async drain(): Promise<void> {
    this.busy = true;
    while (this.queue.length > 0) {
      const state = this.latest();
      for (const { job, isWanted, resolve, reject } of this.queue.splice(0)) {
        if (isWanted()) await this.run(job, state).then((json) => resolve({ json, state }), reject);
        else reject(new UserError("The client left before its turn.", "Ask again.", 408));
      }
    }
    this.busy = false;
  }

  private async run(job: Job, state: StateOrComparison): Promise<string> {
    const thread = (this.thread ??= { worker: new Worker(this.script), ids: new WeakMap() });
    thread.worker.unref();
    const { state: after, comparison } = unwrap(state);
    const input =
      thread.sent === state
        ? {}
        : { delta: this.deltaTo(comparison?.before ?? after, thread), change: comparison?.change };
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
      }
      throw new Error("The audit thread ended without an answer.");
    } catch (error) {
      this.close();
      throw error;
    } finally {
      if (this.progress) this.report(undefined);
    }
  }

  private report(progress: Progress | undefined): void {
    this.progress = progress;
    this.onProgress();
  }

  private deltaTo({ file }: State, thread: { ids: WeakMap<object, number> }): Delta {
    const [known, fresh] = [thread.ids, new Map<number, object>()];
    // The thread keeps only the objects of the last state, so only those may count as known.
    thread.ids = new WeakMap();
    const idOf = (object: object): number => {
      const id = known.get(object) ?? (fresh.set(++this.lastId, object), this.lastId);
      thread.ids.set(object, id);
      return id;
    };
    const ids = LISTS.map((list) => Uint32Array.from<object>(file.snapshot[list], idOf));
    return {
      file: { ...file, snapshot: { ...file.snapshot, ...Object.fromEntries(LISTS.map((list) => [list, []])) } },
      ids,
      fresh,
    };
  }
}
