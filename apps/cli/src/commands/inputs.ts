import { ask } from "@rolegraph/questions";
import { UserError } from "@rolegraph/rbac";
import { inputLines, tableOf } from "@rolegraph/reports";
import type { CommandDefinition } from "../command.ts";
import { TABLE_FORMATS, withOutput, withSource } from "../options.ts";

export const command: CommandDefinition = {
  description: "list the files and folders that were read, not read and ignored, each with its reason",
  examples: [
    "derive view --without configmaps --demo > role.yaml",
    "inputs -f . -o wide --demo",
    "inputs -f . --exclude 'test/**' --demo",
  ],
  flags: (each) => withSource(withOutput(each, "wide", ...TABLE_FORMATS)),
  async run(run, options) {
    const { state } = await run.load(options, { lists: "rbac" });
    if (!state.input) throw new UserError("No manifests are named.", "Give them with -f PATH or -k FOLDER.");
    const answer = ask(state, "inputs", {});
    return {
      answer,
      namesGaps: options.output === "table" || options.output === "wide",
      table: () => tableOf("inputs", answer),
      lines: () => inputLines(answer, options.output === "wide"),
    };
  },
};
