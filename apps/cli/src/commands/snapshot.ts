import { mkdirSync } from "node:fs";
import path from "node:path";
import { writeSnapshotFile } from "@rolegraph/manifests";
import { ask } from "@rolegraph/questions";
import { shortHash } from "@rolegraph/rbac";
import { Command } from "commander";
import writeFileAtomic from "write-file-atomic";
import { EXIT, unwritable } from "../failure.ts";
import { FleetCommand } from "../fleet/command.ts";
import { contextRun } from "../fleet/run.ts";
import { type SourceOptions, withExamples, withSource } from "../options.ts";
import { conclude } from "../output/problems.ts";
import { write } from "../output/stdout.ts";
import { escapeJson, warn } from "../output/terminal.ts";
import { load } from "../source.ts";

export function snapshotCommand(): Command {
  const command = new FleetCommand("snapshot").description(
    "write the state as one file that -f and the editor open again",
  );
  command.option("--into <folder>", "write NAME.json there, for the context's name, and not to standard output");
  withExamples(
    withSource(command),
    "snapshot --context production > production.json",
    "snapshot --all-contexts --into fleet/",
    "who-can get secrets -A -f production.json",
  );
  return command.action(async ({ into, ...options }: SourceOptions & { readonly into?: string }) => {
    const { state } = await load(options, "all");
    // The snapshot records its own gaps, so writing it is no claim about them.
    conclude(ask(state, "summary", {}), EXIT.ok);
    const text = `${escapeJson(writeSnapshotFile(state.file))}\n`;
    if (into === undefined) return write(text);
    const name = contextRun.getStore()?.context ?? state.file.name ?? "snapshot";
    // Two names that differ only in what a file's name cannot hold must not share a file.
    const safe = name.replace(/[^\w@+=,-]+/g, (found) => (found === "." ? found : "_")).replace(/^\./, "_");
    const file = path.join(into, `${safe}${safe === name ? "" : `-${shortHash(name)}`}.json`);
    try {
      mkdirSync(into, { recursive: true });
      writeFileAtomic.sync(file, text);
    } catch (error) {
      throw unwritable(file, error);
    }
    warn([`Wrote ${file}.`]);
  });
}
