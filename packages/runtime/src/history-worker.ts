/** Answers about the past, on a thread of its own. */
import { parentPort, workerData } from "node:worker_threads";
import { formatTime } from "@rolegraph/audit";
import {
  deletionsOfNamespaces,
  HistoryDatabase,
  historyOf,
  lastRecordBy,
  recordsOf,
  stateAt,
  viewerAt,
} from "@rolegraph/history";
import { writeSnapshotFile } from "@rolegraph/manifests";
import { answerCall, ask } from "@rolegraph/questions";
import { count, describeError, UserError } from "@rolegraph/rbac";
import { resolveSource, restrictPast, type State, unwrap } from "@rolegraph/sources";
import { type HistoryJob, type Result } from "./audit-messages.ts";

const EVENTS_A_PAGE = 50;
const MAX_ITEMS = 10_000;

let cached: { key: string; state: State; notes: readonly string[] } | undefined;

async function pastState(
  database: HistoryDatabase,
  { context, viewer }: HistoryJob,
  at: number,
): Promise<NonNullable<typeof cached>> {
  const records = recordsOf(database, context);
  const record = lastRecordBy(records, at);
  if (viewer && record && record.timeline !== records.at(-1)?.timeline)
    throw new UserError(
      `At that time "${context}" pointed to another cluster, in which your rights cannot be reviewed.`,
      "Choose a later time.",
      "forbidden",
    );
  // A time after the last record may get a later one.
  const key = JSON.stringify([context, at, record?.id, viewer]);
  if (cached?.key === key) return cached;
  cached = undefined;
  const { file, notes } = stateAt(database, context, at);
  const rights = viewer && viewerAt(viewer, deletionsOfNamespaces(database, records), record?.id ?? 0);
  const ports = { recorded: () => ({ file: rights ? restrictPast(file, rights) : file }) };
  const { about } = await resolveSource({ kind: "recorded", context, at: formatTime(at) }, ports);
  return (cached = { key, notes, state: unwrap(about).state });
}

async function answer(database: HistoryDatabase, job: HistoryJob): Promise<string> {
  if (job.type === "snapshot") return writeSnapshotFile((await pastState(database, job, job.at)).state.file);
  if (job.type === "question") {
    const { state, notes } = await pastState(database, job, job.at);
    return JSON.stringify({ ...answerCall(state, job.call), recorded: { at: state.file.takenAt, notes } });
  }
  const inputs = { history: await historyOf(database, job.context, job.viewer) };
  const { limit = job.type === "timeline" ? EVENTS_A_PAGE : Infinity } = job.params as { limit?: unknown };
  const found = ask(undefined, job.type, { ...job.params, limit: Math.min(Number(limit), MAX_ITEMS + 1) }, inputs);
  if (found.items.length <= MAX_ITEMS || job.type === "timeline") return JSON.stringify(found);
  throw new UserError(
    `That is more than the limit of ${count(MAX_ITEMS, "item")}.`,
    "Narrow it by since, until, a subject, a namespace or a request.",
  );
}

async function resultOf(job: HistoryJob): Promise<Result> {
  let database: HistoryDatabase | undefined;
  try {
    database = await HistoryDatabase.open(workerData as string);
    return { json: await answer(database, job) };
  } catch (error) {
    if (error instanceof UserError) return describeError(error);
    throw error;
  } finally {
    database?.close();
  }
}

// An unexpected error is left unhandled, which ends the thread and reaches the caller.
parentPort?.on("message", (job: HistoryJob) => void resultOf(job).then((result) => parentPort?.postMessage(result)));
