/** Reads manifests and answers questions off the page's thread. Pasted text goes no further than this. */
import { readAuditLog, UsageLog, type Usage } from "@rolegraph/audit";
import { demoFiles } from "@rolegraph/demo";
import { overBase, parseSnapshotFile, readManifests } from "@rolegraph/manifests";
import { changeOf, decodeChange, decodeLinkData, stateAfter, stateOf, type State } from "@rolegraph/questions";
import { expose } from "comlink";
import { describeFailure, Failure } from "./failure.ts";
import { getJson } from "./request.ts";
import type { RecipeOf } from "./recipe.ts";
import { TASKS } from "./tasks.ts";

const CHUNK_BYTES = 1 << 22;

type LazyState = () => Promise<State>;

const states = new Map<number, LazyState>();

function stateWith(id: number | undefined): LazyState {
  return states.get(id ?? 0) ?? (() => Promise.reject(new Failure("The input has changed.", "Try again.")));
}

async function make(recipe: RecipeOf<number>, base: LazyState): Promise<State> {
  switch (recipe.kind) {
    case "demo": {
      const manifests = readManifests(demoFiles());
      return stateOf({ ...overBase(manifests, "defaults"), name: "demo" }, manifests);
    }
    case "link":
      return stateOf(decodeLinkData(recipe.data));
    case "stored":
      return stateOf(decodeLinkData((await getJson<{ data: string }>(recipe.url)).data));
    case "fetched":
      return stateOf(parseSnapshotFile(await getJson(recipe.url)));
    case "change":
      return stateAfter(
        await base(),
        changeOf(readManifests(recipe.files, recipe.defaultNamespace), recipe.applyOptions, recipe.deletions),
      );
    case "shared-change":
      return stateAfter(await base(), decodeChange(recipe.data));
    case "versus":
      return { ...(await make(recipe.other, base)), before: await base() };
    case "manifests": {
      const manifests = readManifests(recipe.files, recipe.defaultNamespace);
      return stateOf(
        overBase(manifests, recipe.base !== undefined ? (await base()).file : recipe.defaults ? "defaults" : "none"),
        manifests,
      );
    }
  }
}

/** An error would lose its hint on the way to the page. */
export type Outcome = { readonly value: unknown } | { readonly message: string; readonly hint: string };

async function* chunksOf(file: File): AsyncGenerator<Uint8Array> {
  for (let at = 0; at < file.size; at += CHUNK_BYTES)
    yield new Uint8Array(await file.slice(at, at + CHUNK_BYTES).arrayBuffer());
}

const api = {
  define(id: number, recipe: RecipeOf<number>): void {
    const base = stateWith("base" in recipe ? recipe.base : undefined);
    let made: Promise<State> | undefined;
    states.set(id, () => {
      made ??= make(recipe, base);
      made.catch(() => (made = undefined));
      return made;
    });
  },

  async readLogs(files: readonly File[], onProgress: (done: number) => void): Promise<Usage> {
    const [log, total] = [new UsageLog(), files.reduce((sum, { size }) => sum + size, 1)];
    let done = 0;
    for (const file of files) {
      await readAuditLog(chunksOf(file), log, (bytes) => onProgress((done + bytes) / total));
      done += file.size;
    }
    return log.finish();
  },

  forget(id: number): void {
    states.delete(id);
  },

  async run(id: number, task: keyof typeof TASKS, args: readonly unknown[]): Promise<Outcome> {
    try {
      const tasks = TASKS as Record<typeof task, (state: State, ...rest: readonly unknown[]) => unknown>;
      return { value: await tasks[task](await stateWith(id)(), ...args) };
    } catch (error) {
      return describeFailure(error);
    }
  },
};

export type WorkerApi = typeof api;

expose(api);
