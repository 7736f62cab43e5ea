import { writeSnapshotFile } from "@rolegraph/manifests";
import { Command } from "commander";
import { withExamples, withSource, type SourceOptions } from "../options.ts";
import { escapeJson, write } from "../output/terminal.ts";
import { load } from "../source.ts";

export function snapshotCommand(): Command {
  const command = new Command("snapshot").description("write the state as one file that -f and the editor open again");
  withExamples(
    withSource(command),
    "snapshot --context production > production.json",
    "who-can get secrets -A -f production.json",
  );
  return command.action(async (options: SourceOptions) => {
    const { state } = await load(options, "all");
    await write(`${escapeJson(writeSnapshotFile(state.file))}\n`);
  });
}
