/** Answers slow questions on a thread of its own. Results are cached for as long as the State lasts. */
import { parentPort, workerData } from "node:worker_threads";
import { onProgress } from "@rolegraph/audit";
import type { SnapshotFile } from "@rolegraph/manifests";
import { answerCall } from "@rolegraph/questions";
import { describeError, UserError } from "@rolegraph/rbac";
import {
  buildState,
  compareWithChange,
  nextState,
  type State,
  type StateOrComparison,
  withViewer,
} from "@rolegraph/sources";
import { type Delta, type FreshObjects, type Job, listsOf, type Result } from "./audit-messages.ts";
import { applyDelta } from "./list-delta.ts";

let batches: (readonly unknown[])[] = [];
let state: State | undefined;
let about: StateOrComparison | undefined;

function fileAfter({ file, lists }: Delta): SnapshotFile {
  const [known, fresh] = [listsOf(state?.file.snapshot), batches.flat().values()];
  batches = [];
  const filled = Array.from(lists, ([name, delta]) => [name, applyDelta(known.get(name) ?? [], delta, fresh)] as const);
  return { ...file, snapshot: { ...file.snapshot, ...Object.fromEntries(filled) } };
}

async function answer({ delta, change, viewer, ...call }: Job): Promise<Result> {
  if (delta) {
    state = state ? nextState(state, fileAfter(delta)) : await buildState({ base: fileAfter(delta) });
    about = change ? compareWithChange(state, change) : state;
  }
  try {
    const asked = viewer && state ? withViewer(state, viewer) : about;
    return { json: JSON.stringify(asked && answerCall(asked, call)) };
  } catch (error) {
    if (error instanceof UserError) return describeError(error);
    throw error;
  }
}

// An unexpected error is left unhandled, which ends the thread and reaches the caller.
parentPort?.on("message", (message: Job | FreshObjects) => {
  if (typeof message === "string") batches.push(JSON.parse(message) as unknown[]);
  else void answer(message).then((result) => parentPort?.postMessage(result));
});

onProgress((progress) => {
  if (Atomics.load(workerData as Int32Array, 0)) throw new UserError("The client left.", "Ask again.", "abandoned");
  parentPort?.postMessage({ progress });
});
