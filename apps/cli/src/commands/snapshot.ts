import { mkdirSync } from "node:fs";
import path from "node:path";
import { unwritable } from "@rolegraph/inputs";
import { writeSnapshotFile } from "@rolegraph/manifests";
import { ask } from "@rolegraph/questions";
import { shortHash, UserError } from "@rolegraph/rbac";
import { escapeJson } from "@rolegraph/reports";
import writeFileAtomic from "write-file-atomic";
import type { CommandDefinition } from "../command.ts";
import { type SourceOptions, withSource } from "../options.ts";

/** Two names that differ only in what a file's name cannot hold must not share a file. */
function fileNameOf(name: string): string {
  const safe = name.replace(/[^\w@+=,-]+/g, (found) => (found === "." ? found : "_")).replace(/^\./, "_");
  return `${safe}${safe === name ? "" : `-${shortHash(name)}`}.json`;
}

export const command: CommandDefinition<SourceOptions & { readonly into?: string }> = {
  description: "write the state as one file that -f and the editor open again",
  examples: [
    "snapshot --context production > production.json",
    "snapshot --all-contexts --into fleet/",
    "who-can get secrets -A -f production.json",
  ],
  flags: (each) =>
    withSource(
      each.option("--into <folder>", "write NAME.json there, for the context's name, and not to standard output"),
    ),
  async run(run, { into, ...options }) {
    if (run.fleet && into === undefined)
      throw new UserError("A fleet has a snapshot for each context.", "Name a folder for them with --into FOLDER.");
    const { state } = await run.load(options);
    // The snapshot records its own gaps, so writing it is no claim about them.
    const written = { answer: ask(state, "summary", {}), verdict: "pass" } as const;
    const text = `${escapeJson(writeSnapshotFile(state.file))}\n`;
    if (into === undefined) return { ...written, text: () => text };
    const file = path.join(into, fileNameOf(run.fleet?.context ?? state.file.name ?? "snapshot"));
    try {
      mkdirSync(into, { recursive: true });
      writeFileAtomic.sync(file, text);
    } catch (error) {
      throw unwritable(file, error);
    }
    run.warn([`Wrote ${file}.`]);
    return written;
  },
};
