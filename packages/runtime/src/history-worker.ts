/** Answers about the past, on a thread of its own. */
import { parentPort, workerData } from "node:worker_threads";
import { HistoryDatabase, HistoryReader, recordsOf, stateAt } from "@rolegraph/history";
import { writeSnapshotFile } from "@rolegraph/manifests";
import { answerCall, historyFilters, parseHistoryParams } from "@rolegraph/questions";
import { count, describeError, UserError } from "@rolegraph/rbac";
import { buildState, type HistoryItem, restrictPast, type State } from "@rolegraph/sources";
import type { Result } from "./audit-messages.ts";
import type { HistoryJob } from "./history-thread.ts";

const EVENTS_A_PAGE = 50;
const MAX_ITEMS = 10_000;

let cached: { key: string; state: State; notes: readonly string[] } | undefined;

async function pastState(
  database: HistoryDatabase,
  { context, viewer }: HistoryJob,
  at: number,
): Promise<NonNullable<typeof cached>> {
  const records = recordsOf(database, context);
  const record = records.findLast(({ time }) => time <= at);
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
  return (cached = { key, notes, state: await buildState({ base: viewer ? restrictPast(file, viewer) : file }) });
}

async function answer(database: HistoryDatabase, job: HistoryJob): Promise<string> {
  if (job.type === "snapshot") return writeSnapshotFile((await pastState(database, job, job.at)).state.file);
  if (job.type === "question") {
    const { state, notes } = await pastState(database, job, job.at);
    return JSON.stringify({ ...answerCall(state, job.call), recorded: { at: state.file.takenAt, notes } });
  }
  const filters = await historyFilters(
    parseHistoryParams(job.params),
    async () => (await pastState(database, job, Infinity)).state.policy,
  );
  const reader = new HistoryReader(database, { context: job.context, viewer: job.viewer, ...filters });
  if (job.type === "timeline") return JSON.stringify(await reader.timeline(EVENTS_A_PAGE));
  const items: HistoryItem[] = [];
  for await (const item of reader.items())
    if (items.push(item) > MAX_ITEMS)
      throw new UserError(
        `That is more than the limit of ${count(MAX_ITEMS, "item")}.`,
        "Narrow it by since, until, a subject, a namespace or a request.",
      );
  return JSON.stringify({ ...reader.coverage(), items, partial: reader.unread.length > 0, unread: reader.unread });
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
