import { ask } from "@rolegraph/questions";
import { compareLines } from "@rolegraph/reports";
import type { CommandDefinition } from "../command.ts";
import { withOutput, withScope, withSource } from "../options.ts";

export const command: CommandDefinition = {
  description: "put two roles or two subjects side by side",
  examples: ["compare edit admin --demo", "compare group/on-call sa/delivery/deployer -n checkout --demo"],
  flags(each) {
    each.argument("<left>", "NAME, KIND/NAME or KIND/NAMESPACE/NAME").argument("<right>");
    return withSource(withOutput(withScope(each, "compare subjects' cluster-wide access")));
  },
  async run(run, options, [left = "", right = ""]) {
    const { state, namespace } = await run.load(options, { lists: "rbac" });
    const answer = ask(state, "compare", { left, right, namespace });
    run.note(answer.notes);
    return { answer, lines: () => compareLines(answer) };
  },
};
