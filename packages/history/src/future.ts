/** A clock that ran ahead leaves records in the future, behind which every later change would be dated. */
import type { HistoryDatabase } from "./database.ts";

/** The clocks of two machines that record may differ by this much. */
export const CLOCK_SLACK_MS = 60_000;
const DAY_MS = 86_400_000;
/** No history is older, so a clock that shows less is the one that is wrong. */
const EARLIEST = Date.UTC(2026, 0, 1);

const OF_CONTEXT = "timeline IN (SELECT id FROM timelines WHERE context = ?)";

/** Whether the times after `now` come of a clock that ran ahead. Days of records in a row rather mean that this clock is behind. */
function isAhead(first: number, last: number, now: number): boolean {
  return now > EARLIEST && last > now + CLOCK_SLACK_MS && (last < now + DAY_MS || first > now + DAY_MS);
}

/** Dates such records just before `now`, by when they had been made. False if it changed nothing. */
export function redateFuture(database: HistoryDatabase, context: string, now: number): boolean {
  const later = database.rows<[number, number]>(
    `SELECT id, time FROM records WHERE ${OF_CONTEXT} AND time > ? ORDER BY id`,
    context,
    now,
  );
  const looks = database.rows<[number, number]>(
    `SELECT first, last FROM observations WHERE ${OF_CONTEXT} AND last > ? ORDER BY last`,
    context,
    now,
  );
  const [[first = now, end = now] = [], last] = [looks[0], looks.at(-1)?.[1] ?? now];
  if (!isAhead(Math.min(later[0]?.[1] ?? Infinity, first > now ? first : end), last, now)) return false;
  database.run(`DELETE FROM observations WHERE ${OF_CONTEXT} AND first > ?`, context, now);
  // It is not known how long a watch had lasted when its clock jumped.
  database.run(
    `UPDATE observations SET last = max(first, (SELECT coalesce(max(time), 0) FROM records WHERE timeline = observations.timeline AND time <= ?)) WHERE ${OF_CONTEXT} AND last > ?`,
    now,
    context,
    now,
  );
  const [[seen] = []] = database.rows<[number | null]>(
    `SELECT max(last) FROM observations WHERE ${OF_CONTEXT}`,
    context,
  );
  for (const [index, [id]] of later.entries()) {
    database.run("UPDATE records SET time = ? WHERE id = ?", Math.max((seen ?? 0) + 1, now - later.length) + index, id);
    database.run(
      "INSERT INTO observations (timeline, first, last) SELECT timeline, time, time FROM records WHERE id = ?",
      id,
    );
  }
  return true;
}
