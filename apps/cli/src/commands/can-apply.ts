import { ask, requireComparison, VERDICT_OF_DECISION } from "@rolegraph/questions";
import { canApplyLines, whoCanApplyLines } from "@rolegraph/reports";
import { Option } from "commander";
import type { CommandDefinition } from "../command.ts";
import { type CommonOptions, withIdentity, withOutput, withSource } from "../options.ts";

export const command: CommandDefinition<CommonOptions & { readonly who?: boolean }> = {
  description: "predict the API server's verdict on each RBAC object of a change",
  examples: [
    "derive view --without configmaps --demo > role.yaml",
    "can-apply --as search-lead --change role.yaml --demo",
    "can-apply --who --change role.yaml --method create --demo",
  ],
  flags: (each) =>
    withSource(
      withOutput(
        withIdentity(
          each.addOption(
            new Option("--who", "list who may apply it, and say whether a namespace admin is enough").conflicts([
              "as",
              "asGroup",
            ]),
          ),
        ),
      ),
    ),
  async run(run, options) {
    const comparison = requireComparison((await run.load(options)).comparison);
    if (options.who ?? (options.as ?? options.asGroup ?? run.cluster) === undefined) {
      const answer = ask(comparison, "who-can-apply", {});
      run.note(answer.notes);
      return {
        answer,
        verdict: comparison.outcomes?.length ? undefined : "unknown",
        lines: () => whoCanApplyLines(answer),
      };
    }
    const answer = ask(comparison, "can-apply", await run.subject(options));
    run.note(answer.notes);
    return {
      answer,
      verdict: answer.verdict === "yes" ? undefined : VERDICT_OF_DECISION[answer.verdict],
      lines: () => canApplyLines(answer),
    };
  },
};
