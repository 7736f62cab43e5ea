import { formatTime, parseSpan } from "@rolegraph/audit";
import type { Recorded } from "@rolegraph/history";
import { ask } from "@rolegraph/questions";
import { count, UserError } from "@rolegraph/rbac";
import { Command, Option } from "commander";
import { EXIT } from "../failure.ts";
import { FleetCommand } from "../fleet/command.ts";
import { contextRun } from "../fleet/run.ts";
import { dataFolder } from "../hosting.ts";
import { type CommonOptions, withExamples, withOutput, withSource } from "../options.ts";
import { conclude } from "../output/problems.ts";
import { print, printJson } from "../output/terminal.ts";
import { load } from "../source.ts";

type Options = CommonOptions & { readonly dataDir: string; readonly keep?: number; readonly name?: string };

export function keepOption(): Option {
  return new Option("--keep <span>", "forget what is older than this, such as 90d").argParser((text) =>
    parseSpan(text, "--keep"),
  );
}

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

export function recordCommand(): Command {
  const command = new FleetCommand("record")
    .description("store the source's present state in a history")
    .requiredOption("--data-dir <folder>", "where the history is kept")
    .addOption(keepOption())
    .option("--name <context>", "the name to record under (default: the context's or the snapshot's, or files)");
  withExamples(
    withSource(withOutput(command), { past: false }),
    "record --data-dir /var/lib/rolegraph",
    "record --all-contexts --data-dir history/ --keep 400d",
  );
  return command.action(async ({ dataDir, keep, name, ...options }: Options) => {
    if (name !== undefined && contextRun.getStore())
      throw new UserError("--name is one name, and a fleet has many.", "Drop --name.");
    const { HistoryDatabase, Recorder, prune } = await import("@rolegraph/history");
    const readAt = Date.now();
    const { state, context, comparison } = await load(options, "all");
    if (comparison)
      throw new UserError("A history holds what was, not what is proposed.", "Drop --change and --delete.");
    const cluster = context && (await (await import("@rolegraph/cluster")).identifyCluster(context));
    const source = { context: name ?? contextRun.getStore()?.context ?? state.file.name ?? "files", ...cluster };
    const database = await HistoryDatabase.open(dataFolder(dataDir), { create: true });
    try {
      const recorded = new Recorder(database).record(source, state.file, { readAt: context && readAt });
      const pruned = keep === undefined ? 0 : prune(database, source.context, Date.now() - keep);
      const { partial, unread } = ask(state, "summary", {});
      // The record holds its own gaps, so writing it is no claim about them.
      conclude({ partial, unread }, EXIT.ok);
      if (options.output === "json")
        return await printJson({
          partial,
          unread,
          items: [{ context: source.context, ...recorded, time: formatTime(recorded.time), pruned }],
        });
      print([
        sentenceOfRecord(source.context, recorded) + (pruned > 0 ? ` ${count(pruned, "older record")} pruned.` : ""),
      ]);
    } finally {
      database.close();
    }
  });
}
