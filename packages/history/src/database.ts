/** Opens the history file, and gives its failures their causes. */
import { existsSync, writeFileSync } from "node:fs";
import path from "node:path";
import { UserError } from "@rolegraph/rbac";
import type Database from "libsql";

export const HISTORY_FILE = "history.db";

/** "RGRH". */
const APPLICATION_ID = 0x52_47_52_48;
const VERSION = 1;

/** Times are milliseconds since 1970. docs/reference/formats.md describes each table. */
const SCHEMA = `
CREATE TABLE timelines (id INTEGER PRIMARY KEY, context TEXT NOT NULL, fingerprint TEXT, uid TEXT) STRICT;
CREATE TABLE records (id INTEGER PRIMARY KEY AUTOINCREMENT, timeline INTEGER NOT NULL, time INTEGER NOT NULL, partial INTEGER NOT NULL) STRICT;
CREATE TABLE observations (id INTEGER PRIMARY KEY AUTOINCREMENT, timeline INTEGER NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL) STRICT;
CREATE TABLE objects (id INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, list TEXT NOT NULL, packed INTEGER NOT NULL, body TEXT NOT NULL) STRICT;
CREATE TABLE spans (id INTEGER PRIMARY KEY, timeline INTEGER NOT NULL, object INTEGER NOT NULL, since INTEGER NOT NULL, until INTEGER) STRICT;
PRAGMA application_id = ${APPLICATION_ID};
PRAGMA user_version = ${VERSION};`;

const RESTORE = "Restore it from a backup, or move it away to start anew.";

const CAUSES: readonly (readonly [RegExp, string, string])[] = [
  [
    /FULL|IOERR|ENOSPC|EDQUOT/,
    "the disk is full, or failed",
    "Make room, or prune with --keep. Every finished record is still there.",
  ],
  [/BUSY|LOCKED/, "another process has held it for too long", "Try again."],
  [/NOTADB|CORRUPT/, "it is damaged, or no SQLite file", RESTORE],
  [
    /READONLY|CANTOPEN|PERM|EACCES|EROFS|Unable to open/,
    "permission is denied",
    "Check your access to the file and its folder.",
  ],
];

export interface OpenOptions {
  /** Make the file if there is none. */
  readonly create?: boolean;
  /** How long to wait for another writer. */
  readonly waitMs?: number;
}

type Value = string | number | null;

export class HistoryDatabase {
  private constructor(
    readonly file: string,
    private readonly database: Database.Database,
  ) {}

  static async open(folder: string, { create = false, waitMs = 60_000 }: OpenOptions = {}): Promise<HistoryDatabase> {
    const file = path.resolve(folder, HISTORY_FILE);
    const none = new UserError(
      `Nothing is recorded in ${folder}.`,
      "Record with: rolegraph record --data-dir FOLDER, or serve --history.",
      "not-found",
    );
    if (!create && !existsSync(file)) throw none;
    const { default: Sqlite } = await import("libsql").catch(() => {
      throw new UserError(
        "History needs the package libsql, which is not installed or has no build for this machine.",
        "Install Rolegraph with its optional dependencies.",
        "unsupported",
      );
    });
    const opened = explaining(file, () => {
      // The file names people, so it is its owner's alone. SQLite gives the journal the same mode.
      if (!existsSync(file)) writeFileSync(file, "", { flag: "a", mode: 0o600 });
      return new HistoryDatabase(file, new Sqlite(file));
    });
    try {
      opened.execute(`PRAGMA busy_timeout = ${waitMs}; PRAGMA synchronous = FULL`);
      if (opened.reading(() => opened.isReady())) return opened;
      if (!create) throw none;
      opened.execute("PRAGMA auto_vacuum = FULL");
      opened.writing(() => opened.isReady() || opened.execute(SCHEMA));
      return opened;
    } catch (error) {
      opened.close();
      throw error;
    }
  }

  /** Each row is an array of its columns. */
  rows<Row extends readonly (Value | Uint8Array)[]>(sql: string, ...values: Value[]): Row[] {
    return explaining(this.file, () => this.database.prepare(sql).raw().all(values) as Row[]);
  }

  /** Gives the id of the last row that was inserted. */
  run(sql: string, ...values: Value[]): number {
    return explaining(this.file, () => Number(this.database.prepare(sql).run(values).lastInsertRowid));
  }

  /** All queries see one state of the file. */
  reading<Result>(work: () => Result): Result {
    return this.transaction("BEGIN", work);
  }

  /** All of the work is stored, or none of it. */
  writing<Result>(work: () => Result): Result {
    return this.transaction("BEGIN IMMEDIATE", work);
  }

  damaged(): never {
    throw new UserError(
      `Cannot use ${this.file}: it is damaged. An object in it does not match its hash.`,
      RESTORE,
      "unavailable",
    );
  }

  close(): void {
    this.database.close();
  }

  private execute(sql: string): void {
    explaining(this.file, () => this.database.exec(sql));
  }

  private transaction<Result>(begin: string, work: () => Result): Result {
    this.execute(begin);
    try {
      const result = work();
      this.execute("COMMIT");
      return result;
    } finally {
      // SQLite has rolled back by itself after some failures.
      if (this.database.inTransaction) this.execute("ROLLBACK");
    }
  }

  /** False for an empty file. Throws for one that this Rolegraph must not touch. */
  private isReady(): boolean {
    const [[id, version, tables] = [0, 0, 0]] = this.rows<[number, number, number]>(
      "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version",
    );
    if (tables === 0 && version === 0) return false;
    if (version > VERSION)
      throw new UserError(`A newer Rolegraph wrote ${this.file}, which was left as it is.`, "Upgrade Rolegraph.");
    if (id !== APPLICATION_ID)
      throw new UserError(
        `${this.file} is not a Rolegraph history, and was left as it is.`,
        "Choose another --data-dir.",
      );
    return true;
  }
}

function explaining<Result>(file: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Error) || error instanceof UserError) throw error;
    const told = `${"code" in error ? String(error.code) : ""} ${error.message}`;
    const [, cause, hint = ""] = CAUSES.find(([pattern]) => pattern.test(told)) ?? [];
    throw cause === undefined ? error : new UserError(`Cannot use ${file}: ${cause}.`, hint, "unavailable");
  }
}
