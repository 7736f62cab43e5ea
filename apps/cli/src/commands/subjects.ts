import { ask } from "@rolegraph/questions";
import type { SubjectKind } from "@rolegraph/rbac";
import { subjectLines, tableOf } from "@rolegraph/reports";
import { Option } from "commander";
import type { CommandDefinition } from "../command.ts";
import { type CommonOptions, TABLE_FORMATS, withOutput, withSource } from "../options.ts";

const KINDS = ["User", "Group", "ServiceAccount"] as const;

export const command: CommandDefinition<
  CommonOptions & { readonly kind?: SubjectKind; readonly hideBuiltIn?: boolean }
> = {
  description: "list every user, group and service account, and who is in which group",
  examples: ["subjects --kind User --demo", "subjects payments -o csv --demo"],
  flags(each) {
    each
      .argument("[words...]", "keep the names that hold all of these")
      .addOption(new Option("--kind <kind>", "only subjects of this kind").choices(KINDS))
      .option("--hide-built-in", "leave out those whom only Kubernetes' own bindings name");
    return withSource(withOutput(each, ...TABLE_FORMATS));
  },
  async run(run, options, words) {
    const { kind, hideBuiltIn } = options;
    const answer = ask((await run.load(options)).state, "subjects", { q: words.join(" "), kind, hideBuiltIn });
    return { answer, table: () => tableOf("subjects", answer), lines: () => subjectLines(answer) };
  },
};
