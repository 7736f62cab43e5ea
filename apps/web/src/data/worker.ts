/** Reads manifests and answers questions off the page's thread. Pasted text goes no further than this. */
import { onProgress, readAuditLog, requireEvents, type Usage, UsageLog } from "@rolegraph/audit";
import { nearestDefaults } from "@rolegraph/defaults";
import { demoFiles } from "@rolegraph/demo";
import { decodeChange, decodeLinkData, MEMBERS_WITHHELD } from "@rolegraph/links";
import { GIVEN_LIST, parseSnapshotFile, readManifests } from "@rolegraph/manifests";
import { readMembers } from "@rolegraph/manifests/members";
import { ask, type ParamsOf, type QuestionName } from "@rolegraph/questions";
import { describeError, EMPTY_SNAPSHOT, type Snapshot, UserError } from "@rolegraph/rbac";
import {
  buildState,
  changeOf,
  compareWithChange,
  defaultsBase,
  MEMBERS_LEFT_OUT,
  nextState,
  type State,
  type StateOrComparison,
  unwrap,
  withMemberLists,
} from "@rolegraph/sources";
import { expose } from "comlink";
import type { RecipeOf } from "./recipe.ts";
import { getJson } from "./request.ts";
import { type TaskInput, TASKS } from "./tasks.ts";

const CHUNK_BYTES = 1 << 22;

type LazyState = () => Promise<StateOrComparison>;

const states = new Map<number, LazyState>();

function stateWith(id: number | undefined): LazyState {
  return states.get(id ?? 0) ?? (() => Promise.reject(new UserError("The input has changed.", "Try again.")));
}

function knowing(state: State, members: Snapshot): State {
  return { ...nextState(state, withMemberLists(state.file, members)), input: state.input };
}

async function make(recipe: RecipeOf<number>, lazyBase: LazyState): Promise<StateOrComparison> {
  const base = async (): Promise<State> => unwrap(await lazyBase()).state;
  switch (recipe.kind) {
    case "demo":
      return buildState({ name: "demo", base: defaultsBase(), manifests: readManifests(demoFiles()) });
    case "link":
      return buildState({ base: decodeLinkData(recipe.data) });
    case "stored":
      return buildState({ base: decodeLinkData((await getJson<{ data: string }>(recipe.url)).data) });
    case "fetched":
      return buildState({ base: parseSnapshotFile(await getJson(recipe.url)) });
    case "change": {
      const { files, defaultNamespace, applyOptions, deletions } = recipe;
      return compareWithChange(await base(), changeOf(readManifests(files, defaultNamespace), applyOptions, deletions));
    }
    case "members":
      return knowing(await base(), readMembers(recipe.files, recipe));
    case "shared-members":
      return knowing(
        await base(),
        recipe.data === MEMBERS_WITHHELD ? MEMBERS_LEFT_OUT : decodeLinkData(recipe.data).snapshot,
      );
    case "shared-change":
      return compareWithChange(await base(), decodeChange(recipe.data));
    case "versus": {
      const [before, { other }] = [await base(), recipe];
      // A whole state lies over the same defaults, or those would show as a difference.
      const aligned =
        other.kind === "manifests"
          ? { ...other, defaults: before.file.defaults ?? nearestDefaults(before.file.snapshot.kubernetesVersion) }
          : other;
      const after = unwrap(await make(aligned, lazyBase)).state;
      // The same goes for a member list that was given beside the objects.
      const lists = before.file.snapshot.memberLists?.filter(({ name }) => name === GIVEN_LIST) ?? [];
      return {
        before,
        after:
          lists.length > 0 && !after.file.snapshot.memberLists
            ? knowing(after, { ...EMPTY_SNAPSHOT, memberLists: lists })
            : after,
      };
    }
    case "manifests":
      return buildState({
        base:
          recipe.base !== undefined ? (await base()).file : recipe.defaults ? defaultsBase(recipe.defaults) : undefined,
        manifests: readManifests(recipe.files, recipe.defaultNamespace),
      });
  }
}

/** An error would lose its hint on the way to the page. */
export type Outcome = { readonly value: unknown } | ReturnType<typeof describeError>;

async function* chunksOf(file: File): AsyncGenerator<Uint8Array> {
  for (let at = 0; at < file.size; at += CHUNK_BYTES)
    yield new Uint8Array(await file.slice(at, at + CHUNK_BYTES).arrayBuffer());
}

const api = {
  define(id: number, recipe: RecipeOf<number>): void {
    const base = stateWith("base" in recipe ? recipe.base : undefined);
    let made: ReturnType<LazyState> | undefined;
    states.set(id, () => {
      made ??= make(recipe, base);
      made.catch(() => (made = undefined));
      return made;
    });
  },

  async readLogs(files: readonly File[], report: (done: number) => void): Promise<Usage> {
    const [log, total] = [new UsageLog(true), files.reduce((sum, { size }) => sum + size, 1)];
    let done = 0;
    for (const file of files) {
      await readAuditLog(file.name, chunksOf(file), log, (bytes) => report((done + bytes) / total));
      done += file.size;
    }
    return requireEvents(
      log.finish(),
      files.map(({ name }) => name),
    );
  },

  /** Reads a snapshot for one answer, and keeps nothing. */
  async askOnce(url: string, name: QuestionName, params: ParamsOf<QuestionName>): Promise<Outcome> {
    try {
      return { value: ask(await buildState({ base: parseSnapshotFile(await getJson(url)) }), name, params) };
    } catch (error) {
      return describeError(error);
    }
  },
  onProgress,
  forget(id: number): void {
    states.delete(id);
  },

  async run(id: number, task: keyof typeof TASKS, args: readonly unknown[]): Promise<Outcome> {
    try {
      const run = TASKS[task] as (subject: TaskInput, ...rest: readonly unknown[]) => unknown;
      return { value: await run(unwrap(await stateWith(id)()), ...args) };
    } catch (error) {
      return describeError(error);
    }
  },
};

export type WorkerApi = typeof api;

expose(api);
