import { formatTime } from "@rolegraph/audit";
import type { Recorded } from "@rolegraph/history";
import { ask } from "@rolegraph/questions";
import { count, UserError } from "@rolegraph/rbac";
import type { CommandDefinition } from "../command.ts";
import { dataFolder } from "@rolegraph/server/hosting";
import { type CommonOptions, keepOption, withOutput, withSource } from "../options.ts";

type Options = CommonOptions & { readonly dataDir: string; readonly keep?: number; readonly name?: string };

function sentenceOfRecord(context: string, { outcome, time, added, removed }: Recorded): string {
  const at = `"${context}" at ${formatTime(time)}`;
  return {
    first: `Recorded ${at}, for the first time.`,
    changed: `Recorded ${at}: ${count(added, "object")} new or changed, ${removed} replaced or gone.`,
    unchanged: `Recorded ${at}: nothing has changed.`,
    restarted: `Recorded ${at}. The context points to another cluster now, so its history starts anew.`,
    overtaken: `Another writer has recorded ${at}, after this reading began. That record stands.`,
  }[outcome];
}

export const command: CommandDefinition<Options> = {
  description: "store the source's present state in a history",
  examples: ["record --data-dir history/ --demo", "record --data-dir history/ --keep 400d --demo"],
  oneSource: ["name"],
  flags(each) {
    each
      .requiredOption("--data-dir <folder>", "where the history is kept")
      .addOption(keepOption())
      .option("--name <context>", "the name to record under (default: the context's or the snapshot's, or files)");
    return withSource(withOutput(each), { past: false });
  },
  async run(run, { dataDir, keep, name, ...options }) {
    const { HistoryDatabase, Recorder, prune } = await import("@rolegraph/history");
    const readAt = Date.now();
    const { state, comparison } = await run.load(options);
    if (comparison)
      throw new UserError("A history holds what was, not what is proposed.", "Drop --change and --delete.");
    const cluster = run.cluster && (await (await import("@rolegraph/cluster")).identifyCluster(run.cluster));
    const context = name ?? run.fleet?.context ?? state.file.name ?? "files";
    const database = await HistoryDatabase.open(dataFolder(dataDir), { create: true });
    try {
      const recorded = new Recorder(database).record({ context, ...cluster }, state.file, {
        readAt: cluster && readAt,
      });
      const { future, ...rest } = recorded;
      if (future !== undefined)
        run.note([
          `The history had a record dated ${formatTime(future)}, which is in the future. ${recorded.time > future ? "This record is dated after it. Check this machine's clock." : "It is now dated just before this one. Check the clock of the machine that made it."}`,
        ]);
      const pruned = keep === undefined ? 0 : prune(database, context, Date.now() - keep);
      const { partial, unread } = ask(state, "summary", {});
      return {
        answer: { partial, unread, items: [{ context, ...rest, time: formatTime(recorded.time), pruned }] },
        // The record holds its own gaps, so writing it is no claim about them.
        verdict: "pass",
        lines: () => [
          sentenceOfRecord(context, recorded) + (pruned > 0 ? ` ${count(pruned, "older record")} pruned.` : ""),
        ],
      };
    } finally {
      database.close();
    }
  },
};
