/** Answers questions about a whole cluster on a thread of its own. Results are cached for as long as the state lasts. */
import { parentPort } from "node:worker_threads";
import { ask, QuestionError, stateOf, type State } from "@rolegraph/questions";
import { EMPTY_SNAPSHOT } from "@rolegraph/rbac";
import { LISTS, type Delta, type Job, type Result } from "./messages.ts";

let objects = new Map<number, object | undefined>();
let state: State = stateOf({ snapshot: EMPTY_SNAPSHOT });

function adopt({ file, ids, fresh }: Delta): void {
  const known = objects;
  objects = new Map(ids.flatMap((list) => Array.from(list, (id) => [id, fresh.get(id) ?? known.get(id)] as const)));
  const lists = Object.fromEntries(
    LISTS.map((list, index) => [list, Array.from(ids[index] ?? [], (id) => objects.get(id))]),
  );
  state = stateOf({ ...file, snapshot: { ...file.snapshot, ...lists } }, undefined, state);
}

function answer({ delta, name, params }: Job): Result {
  if (delta) adopt(delta);
  try {
    return { json: JSON.stringify(ask(state, name, params)) };
  } catch (error) {
    if (error instanceof QuestionError) return { status: error.status, message: error.message, hint: error.hint };
    throw error;
  }
}

parentPort?.on("message", (job: Job) => parentPort?.postMessage(answer(job)));
