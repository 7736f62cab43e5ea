/** The contexts of the manifests that a running server shows: one for each of their clusters, read again when they change. */
import { PathWatcher } from "@rolegraph/inputs";
import { CONFIG_FILE } from "@rolegraph/manifests";
import { describeError, getOrCreate, UserError } from "@rolegraph/rbac";
import { warningLine } from "@rolegraph/reports";
import type { ContextProvider } from "@rolegraph/runtime";
import { contextsMatching } from "@rolegraph/runtime/fleet";
import { type ContextStatus, type StateOrComparison, unwrap } from "@rolegraph/sources";
import { clustersOf } from "./fleet.ts";
import type { SourceOptions } from "./options.ts";
import { type Loaded, Run } from "./run.ts";

/** A checkout or an editor writes several files in a row. */
const QUIET_MS = 150;
/** The name of the context of manifests that are of one cluster. */
const FILES = "files";

interface Shown {
  readonly name: string;
  readonly changed: () => void;
  about: StateOrComparison;
  stale?: ContextStatus["stale"];
}

/** One reading of the files. */
interface Reading {
  readonly run: Run;
  readonly clusters: readonly string[];
  readonly loads: Map<string, Promise<Loaded>>;
}

function contentOf(about: StateOrComparison): string {
  const { state, comparison } = unwrap(about);
  return JSON.stringify([state.file.snapshot, state.input, comparison?.before.file.snapshot]);
}

class FollowedFiles {
  /** Changed in place as clusters come and go. */
  readonly providers: ContextProvider[] = [];
  private readonly shown = new Set<Shown>();
  private readonly watcher = new PathWatcher(() => this.readSoon());
  private timer?: NodeJS.Timeout;
  private work = Promise.resolve();
  private isQueued = false;

  constructor(
    private reading: Reading,
    private readonly options: SourceOptions,
  ) {}

  async start(): Promise<void> {
    const [first = FILES] = this.namesOf(this.reading);
    this.list((await this.load(first, false)).defaultNamespace);
    const { filename = [], change = [], members = [], values = [], base = [] } = this.options;
    // A pipe gives its text only once.
    if ([filename, change, members, values, base].flat().some((each) => each === "-" || each.startsWith("/dev/")))
      return;
    const { isComplete } = await this.watch();
    if (!isComplete)
      this.reading.run.warn([
        warningLine("The system refuses to watch so many folders, so some changes show only after a restart."),
      ]);
  }

  private namesOf({ clusters }: Reading): readonly string[] {
    const { context, contexts } = this.options;
    if (clusters.length === 0) return [FILES];
    return context === undefined ? contextsMatching(clusters, contexts) : [context];
  }

  private load(name: string, isQuiet = true): Promise<Loaded> {
    const { run, clusters, loads } = this.reading;
    if (!this.namesOf(this.reading).includes(name))
      throw new UserError(`The manifests no longer have the cluster ${name}.`, "Choose another source.", "not-found");
    return getOrCreate(loads, name, () =>
      run.load({ ...this.options, ...(clusters.length > 0 && { context: name }) }, { isQuiet }),
    );
  }

  private list(namespace: string): void {
    const providerOf = (name: string, index: number): ContextProvider => ({
      info: { name, kind: "files", current: index === 0, namespace },
      read: async () => (await this.load(name)).about,
      open: async (changed) => {
        await this.work;
        const shown: Shown = { name, changed, about: (await this.load(name)).about };
        this.shown.add(shown);
        return {
          state: () => shown.about,
          health: () => ({ stale: shown.stale }),
          close: () => void this.shown.delete(shown),
        };
      },
    });
    this.providers.splice(0, Infinity, ...this.namesOf(this.reading).map(providerOf));
  }

  private async watch(): Promise<ReturnType<PathWatcher["follow"]>> {
    const others = { folders: [], files: [CONFIG_FILE, ...(this.options.members ?? [])] };
    return this.watcher.follow([...(await this.reading.run.repositories.readPaths()), others]);
  }

  private readSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.readAgain(), QUIET_MS).unref();
  }

  /** One reading at a time, and at most one waits. */
  private readAgain(): void {
    if (this.isQueued) return;
    this.isQueued = true;
    this.work = this.work.then(() => {
      this.isQueued = false;
      return this.update();
    });
  }

  private async update(): Promise<void> {
    const { run: earlier } = this.reading;
    const fail = (shown: Shown, error: unknown): void => {
      const { message: detail, hint } = describeError(error);
      shown.stale = { since: shown.stale?.since ?? new Date().toISOString(), detail, hint };
      shown.changed();
    };
    try {
      const run = new Run(earlier.terminal, undefined, { toolbox: earlier.repositories.toolbox });
      const reading = { run, clusters: await clustersOf(run, this.options), loads: new Map<string, Promise<Loaded>>() };
      const [first = FILES] = this.namesOf(reading);
      const loaded = run.load(
        { ...this.options, ...(reading.clusters.length > 0 && { context: first }) },
        { isQuiet: true },
      );
      const { defaultNamespace } = await loaded;
      this.reading = { ...reading, loads: new Map([[first, loaded]]) };
      this.list(defaultNamespace);
    } catch (error) {
      return this.shown.forEach((shown) => fail(shown, error));
    }
    // A file may have come into a new folder before that was watched.
    if ((await this.watch()).hasNewFolders) this.readSoon();
    for (const shown of this.shown)
      try {
        const { about } = await this.load(shown.name);
        if (contentOf(about) !== contentOf(shown.about)) shown.about = about;
        shown.stale = undefined;
        shown.changed();
      } catch (error) {
        fail(shown, error);
      }
  }
}

/** `clusters` are those that `run` has found. The list changes in place. */
export async function followedProviders(
  run: Run,
  options: SourceOptions,
  clusters: readonly string[],
): Promise<ContextProvider[]> {
  const followed = new FollowedFiles({ run, clusters, loads: new Map() }, options);
  await followed.start();
  return followed.providers;
}
