import { writeSnapshotFile } from "@rolegraph/manifests";
import { ask } from "@rolegraph/questions";
import { Command } from "commander";
import { EXIT } from "../failure.ts";
import { type SourceOptions, withExamples, withSource } from "../options.ts";
import { conclude } from "../output/problems.ts";
import { write } from "../output/stdout.ts";
import { escapeJson } from "../output/terminal.ts";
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
    // The snapshot records its own gaps, so writing it is no claim about them.
    conclude(ask(state, "summary", {}), EXIT.ok);
    await write(`${escapeJson(writeSnapshotFile(state.file))}\n`);
  });
}
