/** Reads recorded states, and the times at which a context was watched. */
import { formatTime } from "@rolegraph/audit";
import type { SnapshotFile } from "@rolegraph/manifests";
import { append, UserError } from "@rolegraph/rbac";
import { HistoryDatabase } from "./database.ts";
import { fileOfObjects, STORED_LISTS, STORED_PARTS, type StoredList, unpackBody } from "./objects.ts";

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

/** The last record at or before `time`. Throws a UserError if there is none. */
export function recordAt(records: readonly RecordInfo[], context: string, time: number): RecordInfo {
  const record = records.findLast((each) => each.time <= time);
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
  const [[json] = ["[]"]] = database.rows<[string]>(
    `SELECT '[' || coalesce(group_concat(row), '') || ']' FROM (
       SELECT '[' || spans.id || ',"' || list || '",' || since || ',' || coalesce(until, 'null') || ',' || iif(packed, '"' || body || '"', body) || ']' AS row
       FROM spans CROSS JOIN objects ON objects.id = object
       WHERE timeline = ? AND since <= ? AND (until IS NULL OR until > ?) AND list IN (SELECT value FROM json_each(?)))`,
    first.timeline,
    last.id,
    first.id,
    JSON.stringify(lists),
  );
  const rows = (JSON.parse(json) as [number, StoredList, number, number | null, string | object][]).sort(
    ([a], [b]) => a - b,
  );
  for (const [, list, since, until, body] of rows) {
    // A long body is unpacked when it is needed, and not kept.
    if (typeof body === "string")
      take({
        list,
        since,
        until,
        get object() {
          return unpackBody(body);
        },
      });
    else take({ list, since, until, object: body });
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
    forEachSpan(database, record, record, [...STORED_LISTS, ...STORED_PARTS], ({ list, object }) =>
      append(lists, list, object),
    );
    const observations = observationsOf(database, context);
    const seen = Math.max(record.time, Math.min(time, observations.findLast(({ first }) => first <= time)?.last ?? 0));
    const next = observations.find(({ first }) => first > time)?.first;
    const notes = [
      seen < time &&
        time < Infinity &&
        `Nothing was recorded ${next === undefined ? `after ${formatTime(seen)}` : `between ${formatTime(seen)} and ${formatTime(next)}`}. This is the state at the start of that gap.`,
      record.timeline !== records.at(-1)?.timeline &&
        `At that time "${context}" pointed to another cluster than it does now.`,
    ];
    return {
      file: { ...fileOfObjects(lists), name: context, takenAt: formatTime(seen) },
      notes: notes.filter((note) => note !== false),
    };
  });
}
