/** Reads recorded states, and the times at which a context was watched. */
import { formatTime } from "@rolegraph/audit";
import type { SnapshotFile } from "@rolegraph/manifests";
import { append, UserError } from "@rolegraph/rbac";
import { HistoryDatabase } from "./database.ts";
import { fileOfObjects, objectInBody, STORED_LISTS, STORED_PARTS, type StoredList } from "./objects.ts";

const ALL_LISTS = [...STORED_LISTS, ...STORED_PARTS];

/** A time this near to the present means the present. */
const NOW_MS = 60_000;

export interface RecordInfo {
  readonly id: number;
  readonly timeline: number;
  readonly time: number;
  readonly isPartial: boolean;
}

/** From `first` to `last` the context was watched. A single reading has them equal. */
export interface Observation {
  readonly first: number;
  readonly last: number;
}

export function recordedContexts(database: HistoryDatabase): string[] {
  return database.rows<[string]>("SELECT DISTINCT context FROM timelines ORDER BY context").flat();
}

/** In the order of time. */
export function recordsOf(database: HistoryDatabase, context: string): RecordInfo[] {
  return database
    .rows<[number, number, number, number]>(
      "SELECT records.id, timeline, time, partial FROM records JOIN timelines ON timelines.id = timeline WHERE context = ? ORDER BY records.id",
      context,
    )
    .map(([id, timeline, time, partial]) => ({ id, timeline, time, isPartial: partial === 1 }));
}

export function requireRecords(database: HistoryDatabase, context: string): RecordInfo[] {
  const records = recordsOf(database, context);
  if (records.length > 0) return records;
  throw new UserError(
    `Nothing is recorded of the context "${context}".`,
    "Record it first, or choose another context.",
    "not-found",
  );
}

/** The last record at or before `time`. The present has every record, whatever a clock made of its date. */
export function lastRecordBy(records: readonly RecordInfo[], time: number): RecordInfo | undefined {
  const now = Date.now();
  const isPresent = time > now - NOW_MS && (records.at(-1)?.time ?? 0) > now;
  return isPresent ? records.at(-1) : records.findLast((each) => each.time <= time);
}

/** The same. Throws a UserError if there is none. */
export function recordAt(records: readonly RecordInfo[], context: string, time: number): RecordInfo {
  const record = lastRecordBy(records, time);
  if (record) return record;
  throw new UserError(
    `${formatTime(time)} is before the first record of "${context}".`,
    `Its history starts at ${formatTime(records[0]?.time ?? 0)}.`,
    "not-found",
  );
}

/** In order, with those that overlap joined. */
export function observationsOf(database: HistoryDatabase, context: string): Observation[] {
  const joined: { first: number; last: number }[] = [];
  for (const [first, last] of database.rows<[number, number]>(
    "SELECT first, last FROM observations JOIN timelines ON timelines.id = timeline WHERE context = ? ORDER BY first",
    context,
  )) {
    const open = joined.at(-1);
    if (open && first <= open.last) open.last = Math.max(open.last, last);
    else joined.push({ first, last });
  }
  return joined;
}

export interface StoredSpan {
  readonly list: StoredList;
  readonly object: object;
  readonly since: number;
  readonly until: number | null;
}

/** Calls back for each version in `lists` that held at some record from `first` to `last`, in the order of their arrival. */
export function forEachSpan(
  database: HistoryDatabase,
  first: RecordInfo,
  last: RecordInfo,
  lists: readonly StoredList[],
  take: (span: StoredSpan) => void,
): void {
  // One value crosses from SQLite much sooner than a row for each object. As bytes, it crosses even if it is damaged.
  const [[bytes] = []] = database.rows<[Uint8Array | null]>(
    `SELECT CAST(group_concat(spans.id || char(9) || list || char(9) || since || char(9) || coalesce(until, '') || char(9) || packed || char(9) || hash || char(9) || body, char(10)) AS BLOB)
       FROM spans CROSS JOIN objects ON objects.id = object
       WHERE timeline = ? AND since <= ? AND (until IS NULL OR until > ?) AND list NOT IN (SELECT value FROM json_each(?))`,
    first.timeline,
    last.id,
    first.id,
    JSON.stringify(ALL_LISTS.filter((list) => !lists.includes(list))),
  );
  const rows = (bytes ? new TextDecoder().decode(bytes).split("\n") : []).map((row) => row.split("\t"));
  for (const [, name, since, until, packed, hash = "", body = ""] of rows.sort(([a], [b]) => Number(a) - Number(b))) {
    const list = lists.find((each) => each === name) ?? database.damaged();
    const read = (): object => objectInBody(body, packed !== "0", hash) ?? database.damaged();
    const span = { list, since: Number(since), until: until ? Number(until) : null };
    // A long body is unpacked when it is needed, and not kept.
    take(
      packed === "0"
        ? { ...span, object: read() }
        : {
            ...span,
            get object() {
              return read();
            },
          },
    );
  }
}

export interface PastState {
  readonly file: SnapshotFile;
  /** What a reader should know: that the time lies in a gap, or that the context was another cluster then. */
  readonly notes: readonly string[];
}

/** The state of the last record at or before `time`. Throws a UserError if there is none. */
export function stateAt(database: HistoryDatabase, context: string, time: number): PastState {
  return database.reading(() => {
    const records = requireRecords(database, context);
    const record = recordAt(records, context, time);
    const lists = new Map<StoredList, object[]>();
    forEachSpan(database, record, record, ALL_LISTS, ({ list, object }) => append(lists, list, object));
    const observations = observationsOf(database, context);
    const seen = Math.max(record.time, Math.min(time, observations.findLast(({ first }) => first <= time)?.last ?? 0));
    const next = observations.find(({ first }) => first > time)?.first;
    const notes = [
      seen < time &&
        time < Infinity &&
        `Nothing was recorded ${next === undefined ? `after ${formatTime(seen)}` : `between ${formatTime(seen)} and ${formatTime(next)}`}. This is the state at the start of that gap.`,
      record.time > Date.now() + NOW_MS &&
        `The last record is dated ${formatTime(record.time)}, which is in the future. Check the clock of the machine that records.`,
      record.timeline !== records.at(-1)?.timeline &&
        `At that time "${context}" pointed to another cluster than it does now.`,
    ];
    return {
      file: { ...fileOfObjects(lists), name: context, takenAt: formatTime(seen) },
      notes: notes.filter((note) => note !== false),
    };
  });
}
