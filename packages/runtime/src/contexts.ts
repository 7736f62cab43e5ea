import { bringsWork } from "./access.ts";
import { type Asker, type Budget, BUDGET } from "./turns.ts";
import { setTimeout as sleep } from "node:timers/promises";
import type { Progress } from "@rolegraph/audit";
import { getOrCreate, UserError } from "@rolegraph/rbac";
import type { ContextInfo, StateOrComparison } from "@rolegraph/sources";
import type { Job } from "./audit-messages.ts";
import { Auditor, type Latest } from "./audit-thread.ts";
import type { ContextProvider, OpenContext } from "./provider.ts";
import { warmUp } from "./warm-up.ts";

const READY_WAIT_MS = 800;
const IDLE_MS = 10 * 60_000;

/**
 * Each lane has a thread of its own, so that the audit of one namespace never waits for that of the whole cluster, and no
 * audit for the changes and checks that callers bring.
 */
export type Lane = "whole" | "large views" | "small views" | "brought";

interface ContextsOptions {
  /** The built `@rolegraph/runtime/audit-worker`. */
  readonly auditScript: URL;
  onOpenFailed(context: string, error: unknown): void;
  onReconnect?(context: string): void;
}

interface Listener {
  changed(): void;
  end(): void;
}

interface OpenEntry {
  readonly opening: Promise<OpenContext>;
  readonly listeners: Set<Listener>;
  readonly idle: NodeJS.Timeout;
  /** Set once `opening` has succeeded. */
  open?: OpenContext;
  readonly auditors: Map<Lane, Auditor>;
}

/** Opens each context when it is first used, and lets it go when nobody has used or watched it for a while. */
export class Contexts {
  private readonly slots = new Map<string, OpenEntry>();

  private readonly spareAuditors = new Map<Budget | undefined, Auditor[]>();

  /** `sources` may change in place. */
  constructor(
    private readonly sources: readonly ContextProvider[],
    private readonly options: ContextsOptions,
  ) {}

  list(): ContextInfo[] {
    return this.sources.map(({ info }) => info);
  }

  use(name: string): Promise<OpenContext> {
    return this.slot(name).opening;
  }

  /** The contexts that are in memory. */
  opened(): [name: string, open: OpenContext][] {
    return [...this.slots].flatMap(([name, { open }]) => (open ? [[name, open] as [string, OpenContext]] : []));
  }

  /** The State of an open context or else one reading, so that a question over a fleet leaves no cluster in memory. */
  async peek(name: string): Promise<StateOrComparison> {
    const open = this.slots.get(name)?.open;
    const stale = open?.health().stale;
    if (stale) throw new UserError(stale.detail, stale.hint, "cluster-failed");
    return open ? open.state() : this.provider(name).read();
  }

  /** Answers one slow question about a State that is not kept. Starting a thread takes longer than most audits, so the next context gets it. */
  async auditOnce(about: StateOrComparison, job: Job, asker: Asker): Promise<string> {
    const budget = bringsWork(job) ? BUDGET : undefined;
    const spare = getOrCreate(this.spareAuditors, budget, () => []);
    const auditor = spare.pop() ?? new Auditor(this.options.auditScript, { budget });
    try {
      return (await auditor.ask(job, () => about, asker)).json;
    } finally {
      auditor.forget();
      spare.push(auditor);
    }
  }

  auditor(name: string, lane: Lane): Auditor {
    const { auditors, listeners } = this.slot(name);
    const report = (): void => listeners.forEach((listener) => listener.changed());
    return getOrCreate(
      auditors,
      lane,
      () =>
        new Auditor(this.options.auditScript, {
          onProgress: report,
          isWatched: () => listeners.size > 0,
          budget: lane === "brought" ? BUDGET : undefined,
        }),
    );
  }

  progressOf(name: string, latest: Latest): Progress | undefined {
    return [...(this.slots.get(name)?.auditors.values() ?? [])]
      .map((auditor) => auditor.progressOf(latest))
      .find(Boolean);
  }

  /** Calls back at each change until the returned function is called, and keeps the context open that long. */
  watch(name: string, listener: Listener): () => void {
    const { listeners, idle } = this.slot(name);
    listeners.add(listener);
    return () => {
      listeners.delete(listener);
      idle.refresh();
    };
  }

  /** Starts reading the current context, and waits for it only briefly. Stale data still counts: it is served as such. */
  async isReady(): Promise<boolean> {
    const current = this.list().find((context) => context.current);
    if (!current) return true;
    return Promise.race([
      this.use(current.name).then(
        () => true,
        () => false,
      ),
      sleep(READY_WAIT_MS, false, { ref: false }),
    ]);
  }

  endWatches(): void {
    for (const { listeners } of this.slots.values()) for (const listener of listeners) listener.end();
  }

  close(): void {
    for (const [name, slot] of this.slots) this.release(name, slot);
    for (const auditor of [...this.spareAuditors.values()].flat()) auditor.close();
  }

  provider(name: string): ContextProvider {
    const source = this.sources.find(({ info }) => info.name === name);
    if (source) return source;
    throw new UserError(
      `There is no context "${name}".`,
      `Choose one of: ${this.sources.map(({ info }) => info.name).join(", ")}.`,
      "not-found",
    );
  }

  private slot(name: string): OpenEntry {
    const existing = this.slots.get(name);
    existing?.idle.refresh();
    if (existing) return existing;
    const source = this.provider(name);
    const listeners = new Set<Listener>();
    const warm = (): void =>
      void slot.opening
        .then((open) =>
          warmUp(
            () => open.state(),
            () => [...slot.auditors.values()].some(({ isBusy }) => isBusy),
          ),
        )
        .catch(() => undefined);
    const slot: OpenEntry = {
      listeners,
      auditors: new Map(),
      opening: source.open(
        () => {
          for (const listener of listeners) listener.changed();
          warm();
        },
        () => this.options.onReconnect?.(name),
      ),
      idle: setTimeout(() => listeners.size === 0 && this.release(name, slot), IDLE_MS).unref(),
    };
    this.slots.set(name, slot);
    warm();
    // A failure is the caller's to report. Forgetting it lets the next request try again.
    slot.opening.then(
      (open) => (slot.open = open),
      (error: unknown) => {
        this.options.onOpenFailed(name, error);
        this.release(name, slot);
      },
    );
    return slot;
  }

  private release(name: string, slot: OpenEntry): void {
    if (this.slots.get(name) === slot) this.slots.delete(name);
    clearTimeout(slot.idle);
    for (const auditor of slot.auditors.values()) auditor.close();
    slot.opening.then(
      (open) => open.close(),
      () => undefined,
    );
  }
}
