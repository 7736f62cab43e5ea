/** Reads manifests and answers questions off the page's thread. Pasted text goes no further than this. */
import { demoFiles } from "@rolegraph/demo";
import { overBase, parseSnapshotFile, readManifests, writeSnapshotFile } from "@rolegraph/manifests";
import {
  ask,
  decodeLinkData,
  encodeLinkData,
  stateOf,
  type ParamsOf,
  type QuestionName,
  type State,
} from "@rolegraph/questions";
import { expose } from "comlink";
import { describeFailure, Failure } from "./failure.ts";
import { getJson } from "./http.ts";
import type { RecipeOf } from "./recipe.ts";

type LazyState = () => Promise<State>;

const states = new Map<number, LazyState>();

function stateWith(id: number): LazyState {
  return states.get(id) ?? (() => Promise.reject(new Failure("The input has changed.", "Try again.")));
}

async function make(recipe: RecipeOf<number>, base: LazyState | undefined): Promise<State> {
  switch (recipe.kind) {
    case "demo": {
      const manifests = readManifests(demoFiles());
      return stateOf({ ...overBase(manifests, "defaults"), name: "demo" }, manifests);
    }
    case "link":
      return stateOf(decodeLinkData(recipe.data));
    case "fetched":
      return stateOf(parseSnapshotFile(await getJson(recipe.url)));
    case "manifests": {
      const manifests = readManifests(recipe.files, recipe.defaultNamespace);
      return stateOf(
        overBase(manifests, base ? (await base()).file : recipe.defaults ? "defaults" : "none"),
        manifests,
      );
    }
  }
}

const TASKS = {
  ask: (state: State, name: QuestionName, params: ParamsOf<QuestionName>): unknown => ask(state, name, params),
  linkData: (state: State): string => encodeLinkData(state.file),
  snapshotText: (state: State): string => writeSnapshotFile(state.file),
};

export type Tasks = typeof TASKS;
/** An error would lose its hint on the way to the page. */
export type Outcome = { readonly value: unknown } | { readonly message: string; readonly hint: string };

const api = {
  define(id: number, recipe: RecipeOf<number>): void {
    const base = "base" in recipe && recipe.base !== undefined ? stateWith(recipe.base) : undefined;
    let made: Promise<State> | undefined;
    states.set(id, () => {
      made ??= make(recipe, base);
      made.catch(() => (made = undefined));
      return made;
    });
  },

  forget(id: number): void {
    states.delete(id);
  },

  async run(id: number, task: keyof Tasks, args: readonly unknown[]): Promise<Outcome> {
    try {
      const work = TASKS[task] as (state: State, ...rest: readonly unknown[]) => unknown;
      return { value: await work(await stateWith(id)(), ...args) };
    } catch (error) {
      return describeFailure(error);
    }
  },
};

export type WorkerApi = typeof api;

expose(api);
