/** Keeps contexts' states in the history for as long as the server runs. */
import { HistoryDatabase, prune, type RecordedSource, Recorder } from "@rolegraph/history";
import { type State, unwrap } from "@rolegraph/sources";
import { Contexts } from "./contexts.ts";
import type { OpenContext } from "./provider.ts";

/** A watch is confirmed this often, so a server that is killed leaves at most this much as a gap. A failure is retried as often. */
const HEARTBEAT_MS = 15_000;
const PRUNE_EVERY_MS = 3_600_000;

export interface RecordingOptions {
  readonly folder: string;
  readonly contexts: readonly string[];
  readonly keepMs?: number;
  onFailure(context: string, error: unknown): void;
}

class Recording {
  private readonly recorder: Recorder;
  private readonly heartbeat = setInterval(() => this.step(true), HEARTBEAT_MS).unref();
  private unwatch?: () => void;
  private open?: OpenContext;
  /** Unset after any break: meanwhile the address may have come to lead to another cluster. */
  private source?: RecordedSource;
  private recorded?: State;
  private isBusy = false;
  private prunedAt = 0;

  constructor(
    private readonly contexts: Contexts,
    private readonly name: string,
    private readonly database: HistoryDatabase,
    private readonly options: RecordingOptions,
  ) {
    this.recorder = new Recorder(database);
    this.step(true);
  }

  stop(): void {
    this.step(true);
    this.isBusy = true;
    clearInterval(this.heartbeat);
    this.unwatch?.();
  }

  private fail(error: unknown): void {
    this.recorded = undefined;
    this.options.onFailure(this.name, error);
  }

  private async connect(): Promise<void> {
    const { contexts, name } = this;
    this.unwatch?.();
    this.unwatch = contexts.watch(name, { changed: () => this.step(false), end: () => undefined });
    this.open = await contexts.use(name);
    this.source = { context: name, ...(await this.open.identify?.()) };
  }

  private step(isHeartbeat: boolean): void {
    const {
      open,
      source,
      database,
      options: { keepMs },
    } = this;
    if (this.isBusy) return;
    if (open?.health().stale) {
      [this.source, this.recorded] = [undefined, undefined];
    } else if (!open || !source) {
      this.isBusy = true;
      void this.connect()
        .then(
          () => true,
          (error: unknown) => this.fail(error),
        )
        .then((isConnected) => {
          this.isBusy = false;
          if (isConnected) this.step(true);
        });
    } else {
      const { state, comparison } = unwrap(open.state());
      const present = comparison?.before ?? state;
      if (present === this.recorded && !isHeartbeat) return;
      try {
        this.recorder.record(source, present.file, { isContinuous: this.recorded !== undefined });
        this.recorded = present;
        if (keepMs !== undefined && Date.now() - this.prunedAt > PRUNE_EVERY_MS)
          prune(database, this.name, (this.prunedAt = Date.now()) - keepMs);
      } catch (error) {
        this.fail(error);
      }
    }
  }
}

/** Gives the function that ends the recording. */
export async function startRecording(contexts: Contexts, options: RecordingOptions): Promise<() => void> {
  // Waiting for another writer would hold up every answer, so a write that must wait is left to the next heartbeat.
  const database = await HistoryDatabase.open(options.folder, { create: true, waitMs: 1000 });
  const recordings = options.contexts.map((name) => new Recording(contexts, name, database, options));
  return () => {
    for (const recording of recordings) recording.stop();
    database.close();
  };
}
