import { HistoryDatabase } from "./database.ts";
import { recordsOf } from "./past.ts";

/**
 * Forgets the context's past before `cutoff`, but for the state that held then: answers from there on stay the same.
 * Gives the number of records that went.
 */
export function prune(database: HistoryDatabase, context: string, cutoff: number): number {
  return database.writing(() => {
    const records = recordsOf(database, context);
    const held = records.findLast(({ time }) => time <= cutoff);
    // What a partial record could not see is taken from the whole one before it.
    const first =
      records.findLast(
        ({ time, timeline, isPartial }) => time <= cutoff && timeline === held?.timeline && !isPartial,
      ) ?? held;
    if (!first) return 0;
    const mine = "timeline IN (SELECT id FROM timelines WHERE context = ?)";
    // The last look before the cutoff stays, since it tells when the gap after it began.
    database.run(
      `DELETE FROM observations WHERE ${mine} AND (timeline < ? OR last < (SELECT max(first) FROM observations WHERE timeline = ? AND first <= ?))`,
      context,
      first.timeline,
      first.timeline,
      held === first ? cutoff : first.time,
    );
    const gone = records.indexOf(first);
    if (gone === 0) return 0;
    database.run(`DELETE FROM spans WHERE ${mine} AND (timeline < ? OR until <= ?)`, context, first.timeline, first.id);
    database.run(`DELETE FROM records WHERE ${mine} AND id < ?`, context, first.id);
    database.run("DELETE FROM timelines WHERE context = ? AND id < ?", context, first.timeline);
    database.run("DELETE FROM objects WHERE id NOT IN (SELECT object FROM spans)");
    return gone;
  });
}
