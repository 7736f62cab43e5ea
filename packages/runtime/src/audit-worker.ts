/** Answers slow questions on a thread of its own. Results are cached for as long as the State lasts. */
import { decodeLinkData } from "@rolegraph/links";
import { clientLeft } from "./turns.ts";
import { parentPort, workerData } from "node:worker_threads";
import { onProgress } from "@rolegraph/audit";
import type { SnapshotFile } from "@rolegraph/manifests";
import { answerCall } from "@rolegraph/questions";
import { describeError, UserError } from "@rolegraph/rbac";
import {
  buildState,
  compareWithChange,
  mayReadAll,
  nextState,
  type State,
  type StateOrComparison,
  withViewer,
} from "@rolegraph/sources";
import { type Delta, type FreshObjects, type Job, type LinkJob, listsOf, type Result } from "./audit-messages.ts";
import { applyDelta } from "./list-delta.ts";

/** No context has a longer name. */
const MAX_NAME_CHARS = 2000;

let batches: (readonly unknown[])[] = [];
let state: State | undefined;
let about: StateOrComparison | undefined;

function fileAfter({ file, lists }: Delta): SnapshotFile {
  const [known, fresh] = [listsOf(state?.file.snapshot), batches.flat().values()];
  batches = [];
  const filled = Array.from(lists, ([name, delta]) => [name, applyDelta(known.get(name) ?? [], delta, fresh)] as const);
  return { ...file, snapshot: { ...file.snapshot, ...Object.fromEntries(filled) } };
}

async function answer({ delta, change, viewer, ...call }: Job): Promise<unknown> {
  if (delta) {
    if (delta.isFirst) state = undefined;
    state = state ? nextState(state, fileAfter(delta)) : await buildState({ base: fileAfter(delta) });
    about = change ? compareWithChange(state, change) : state;
  }
  const asked = viewer && state ? withViewer(state, viewer) : about;
  return asked && answerCall(asked, call);
}

function openLink({ link, reader }: LinkJob): object {
  const { name, snapshot } = decodeLinkData(link);
  return { name: name?.slice(0, MAX_NAME_CHARS), isReadable: reader !== undefined && mayReadAll(snapshot, reader) };
}

async function resultOf(job: Job | LinkJob): Promise<Result> {
  try {
    return { json: JSON.stringify("link" in job ? openLink(job) : await answer(job)) };
  } catch (error) {
    if (error instanceof UserError) return describeError(error);
    throw error;
  }
}

// An unexpected error is left unhandled, which ends the thread and reaches the caller.
parentPort?.on("message", (message: Job | LinkJob | FreshObjects) => {
  if (typeof message === "string") batches.push(JSON.parse(message) as unknown[]);
  else void resultOf(message).then((result) => parentPort?.postMessage(result));
});

onProgress((progress) => {
  if (Atomics.load(workerData as Int32Array, 0)) throw clientLeft();
  parentPort?.postMessage({ progress });
});
