import { mkdirSync } from "node:fs";
import path from "node:path";
import { unwritable } from "@rolegraph/inputs";
import { restrictToOwner, writeWhole } from "@rolegraph/inputs/write-file";
import { writeSnapshotFile } from "@rolegraph/manifests";
import { ask } from "@rolegraph/questions";
import { hasMemberLists, shortHash, UserError } from "@rolegraph/rbac";
import { escapeJson } from "@rolegraph/reports";
import { withoutMemberLists } from "@rolegraph/sources";
import type { CommandDefinition } from "../command.ts";
import { type SourceOptions, withSource } from "../options.ts";

const MEMBERS_REASON = "The snapshot was written without --with-members, so it lacks who is in which group";

/** Two names that differ only in what a file's name cannot hold must not share a file. */
function fileNameOf(name: string): string {
  const safe = name.replace(/[^\w@+=,-]+/g, (found) => (found === "." ? found : "_")).replace(/^\./, "_");
  return `${safe}${safe === name ? "" : `-${shortHash(name)}`}.json`;
}

export const command: CommandDefinition<SourceOptions & { readonly into?: string; readonly withMembers?: boolean }> = {
  description: "write the state as one file that -f and the editor open again",
  examples: ["snapshot --demo > demo.json", "snapshot --into fleet/ --with-members --demo"],
  isOneDocument: ({ into }) => into === undefined,
  flags: (each) =>
    withSource(
      each
        .option("--into <folder>", "write NAME.json there, for the context's name, and not to standard output")
        .option("--with-members", "also write who is in which group, which is personal data"),
    ),
  async run(run, { into, withMembers, ...options }) {
    if (run.fleet && into === undefined)
      throw new UserError("A fleet has a snapshot for each context.", "Name a folder for them with --into FOLDER.");
    const { state } = await run.load(options);
    // The snapshot records its own gaps, so writing it is no claim about them.
    const written = { answer: ask(state, "summary", {}), verdict: "pass" } as const;
    const hasMembers = hasMemberLists(state.file.snapshot);
    const snapshot = withMembers ? state.file.snapshot : withoutMemberLists(state.file.snapshot, MEMBERS_REASON);
    if (hasMembers && !withMembers)
      run.note(["The snapshot leaves out who is in which group. --with-members adds that."]);
    const text = `${escapeJson(writeSnapshotFile({ ...state.file, snapshot }))}\n`;
    const [isPersonal, { fd }] = [hasMembers && withMembers, run.terminal.streams.stdout];
    if (isPersonal && into === undefined && fd !== undefined) restrictToOwner(fd);
    if (into === undefined) return { ...written, text: () => text };
    const file = path.join(into, fileNameOf(run.fleet?.context ?? state.file.name ?? "snapshot"));
    try {
      mkdirSync(into, { recursive: true });
    } catch (error) {
      throw unwritable(file, error);
    }
    writeWhole(file, text, { ownerOnly: isPersonal ? "always" : "if-new" });
    run.warn([`Wrote ${file}.`]);
    return written;
  },
};
