/** Adds one context's states to the history. */
import { CLOCK_SLACK_MS, redateFuture } from "./future.ts";
import type { SnapshotFile } from "@rolegraph/manifests";
import { listOfGap } from "@rolegraph/rbac";
import { HistoryDatabase } from "./database.ts";
import { packBody } from "./objects.ts";
import { Versions } from "./versions.ts";

const ROWS_A_STATEMENT = 2000;

export interface RecordedSource {
  readonly context: string;
  readonly fingerprint?: string;
  readonly uid?: string;
}

export interface Recorded {
  /** `restarted`: the context points to another cluster now. `overtaken`: another writer has stored a later reading. */
  readonly outcome: "first" | "changed" | "unchanged" | "restarted" | "overtaken";
  readonly time: number;
  /** How many versions of objects began and ended. */
  readonly added: number;
  readonly removed: number;
  /** The history held this time, which is in the future. Unless `time` is in the future too, such records were dated anew. */
  readonly future?: number;
}

export interface RecordOptions {
  /** When the reading of the cluster began. */
  readonly readAt?: number;
  /** The source has been watched without a break since the last call. */
  readonly isContinuous?: boolean;
  readonly now?: number;
}

interface Head {
  readonly timeline: number;
  readonly record: number | undefined;
  readonly observation: number;
  /** The open spans, by their objects' hashes. */
  readonly spans: Map<string, number>;
}

export class Recorder {
  /** As this recorder last left the file. Another writer may have moved on since. */
  private head?: Head;
  private readonly versions = new Versions();

  constructor(private readonly database: HistoryDatabase) {}

  record(source: RecordedSource, file: SnapshotFile, options: RecordOptions = {}): Recorded {
    const touched = this.versions.moveTo(file);
    const known = this.head;
    // A transaction that fails leaves nothing that could be built on.
    this.head = undefined;
    const [recorded, head] = this.database.writing(() =>
      this.write(source, touched, file.snapshot.gaps.some(listOfGap), options, known),
    );
    this.head = head;
    return recorded;
  }

  private write(
    source: RecordedSource,
    touched: ReadonlySet<string>,
    isPartial: boolean,
    options: RecordOptions,
    known: Head | undefined,
  ): [Recorded, Head | undefined] {
    const {
      database,
      versions: { present },
    } = this;
    const { timeline, isNew, hadOther } = this.timelineOf(source);
    const now = options.now ?? Date.now();
    const lastSeen = (): number =>
      database.rows<[number | null]>(
        "SELECT max(last) FROM observations WHERE timeline IN (SELECT id FROM timelines WHERE context = ?)",
        source.context,
      )[0]?.[0] ?? 0;
    const seen = lastSeen();
    const isRedated = seen > now && redateFuture(database, source.context, now);
    const [[last, lastTime] = []] = database.rows<[number, number]>(
      "SELECT id, time FROM records WHERE timeline = ? ORDER BY id DESC LIMIT 1",
      timeline,
    );
    // A clock that was set back must not put a state before the one that it follows.
    const time = Math.max(now, (isRedated ? lastSeen() : seen) + 1);
    if (
      !isRedated &&
      lastTime !== undefined &&
      options.readAt !== undefined &&
      options.readAt < lastTime &&
      lastTime <= Date.now()
    )
      return [{ outcome: "overtaken", time: lastTime, added: 0, removed: 0 }, undefined];
    const isKnown = known?.timeline === timeline;
    const spans = isKnown && known.record === last ? known.spans : this.openSpans(timeline, 0);
    const doubtful = [...(spans === known?.spans ? touched : new Set([...present.keys(), ...spans.keys()]))];
    const [added, removed] = [
      doubtful.filter((hash) => present.has(hash) && !spans.has(hash)),
      doubtful.filter((hash) => spans.has(hash) && !present.has(hash)),
    ];
    const record =
      added.length + removed.length === 0
        ? last
        : database.run(
            "INSERT INTO records (timeline, time, partial) VALUES (?, ?, ?)",
            timeline,
            time,
            Number(isPartial),
          );
    if (record !== undefined && record !== last) {
      database.run(
        "UPDATE spans SET until = ? WHERE id IN (SELECT value FROM json_each(?))",
        record,
        JSON.stringify(removed.map((hash) => spans.get(hash))),
      );
      const [[newest] = []] = database.rows<[number | null]>("SELECT max(id) FROM spans");
      for (let at = 0; at < added.length; at += ROWS_A_STATEMENT)
        this.insert(timeline, record, added.slice(at, at + ROWS_A_STATEMENT));
      for (const hash of removed) spans.delete(hash);
      for (const [hash, id] of this.openSpans(timeline, newest ?? 0)) spans.set(hash, id);
    }
    const goesOn =
      options.isContinuous &&
      !isRedated &&
      isKnown &&
      database.rows("SELECT id FROM observations WHERE id = ?", known.observation).length > 0;
    if (goesOn) database.run("UPDATE observations SET last = ? WHERE id = ?", time, known.observation);
    const observation = goesOn
      ? known.observation
      : database.run("INSERT INTO observations (timeline, first, last) VALUES (?, ?, ?)", timeline, time, time);
    const outcome = isNew ? (hadOther ? "restarted" : "first") : record === last ? "unchanged" : "changed";
    return [
      {
        outcome,
        time,
        added: added.length,
        removed: removed.length,
        future: seen > now + CLOCK_SLACK_MS ? seen : undefined,
      },
      { timeline, record, observation, spans },
    ];
  }

  /** The context's last timeline if that is of the same cluster, and else a new one. */
  private timelineOf({ context, fingerprint, uid }: RecordedSource): {
    timeline: number;
    isNew: boolean;
    hadOther: boolean;
  } {
    const { database } = this;
    const [last] = database.rows<[number, string | null, string | null]>(
      "SELECT id, fingerprint, uid FROM timelines WHERE context = ? ORDER BY id DESC LIMIT 1",
      context,
    );
    if (!last || (uid && last[2] ? uid !== last[2] : (fingerprint ?? null) !== last[1])) {
      const timeline = database.run(
        "INSERT INTO timelines (context, fingerprint, uid) VALUES (?, ?, ?)",
        context,
        fingerprint ?? null,
        uid ?? null,
      );
      return { timeline, isNew: true, hadOther: last !== undefined };
    }
    if (uid && (uid !== last[2] || fingerprint !== last[1]))
      database.run("UPDATE timelines SET fingerprint = ?, uid = ? WHERE id = ?", fingerprint ?? null, uid, last[0]);
    return { timeline: last[0], isNew: false, hadOther: false };
  }

  private openSpans(timeline: number, afterId: number): Map<string, number> {
    // One value crosses from SQLite much sooner than a row for each object.
    const [[json] = ["[]"]] = this.database.rows<[string]>(
      "SELECT json_group_array(json_array(hash, spans.id)) FROM spans JOIN objects ON objects.id = object WHERE spans.id > ? AND timeline = ? AND until IS NULL",
      afterId,
      timeline,
    );
    return new Map(JSON.parse(json) as [string, number][]);
  }

  private insert(timeline: number, record: number, hashes: readonly string[]): void {
    const { present } = this.versions;
    const rows = hashes.map((hash) => [
      hash,
      present.get(hash)?.list,
      ...packBody(JSON.stringify(present.get(hash)?.object)),
    ]);
    this.database.run(
      "INSERT OR IGNORE INTO objects (hash, list, packed, body) SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3 FROM json_each(?)",
      JSON.stringify(rows),
    );
    this.database.run(
      "INSERT INTO spans (timeline, object, since) SELECT ?, objects.id, ? FROM json_each(?) CROSS JOIN objects ON hash = value ORDER BY key",
      timeline,
      record,
      JSON.stringify(hashes),
    );
  }
}
