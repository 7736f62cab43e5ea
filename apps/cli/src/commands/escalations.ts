import { ADMIN, TARGETS } from "@rolegraph/audit";
import { type AnswerOf, ask, notesOnPatterns, type ParamsOf } from "@rolegraph/questions";
import { ciReportOfPaths, escalationTotalsLines, pathLines, targetLines } from "@rolegraph/reports";
import { Option } from "commander";
import { type AuditOptions, BASELINE_EDITS, withAudit } from "../audit-flags.ts";
import { baselineIn, editsBaseline, writeBaselineFile } from "../baseline.ts";
import type { CommandDefinition } from "../command.ts";

/** A table is printed this many paths at a time, so that a large cluster's proofs are not all held at once. */
const PAGE = 1000;

/** Beyond this many paths, the table has the first few of each target. */
const PATHS_IN_FULL = 25;
const PATHS_OF_OTHERS = 3;

export const command: CommandDefinition<AuditOptions & { readonly target?: string; readonly each?: boolean }> = {
  description: "find the shortest chain from each subject to cluster-admin and other targets",
  examples: ["escalations --target cluster-admin --demo", "escalations --as-group marketplace-partners --demo"],
  oneSource: BASELINE_EDITS,
  flags: (each) =>
    withAudit(
      each
        .addOption(new Option("--target <name>", "only the paths to this target").choices(Object.keys(TARGETS)))
        .option("--each", "list each subject, where many have the same path"),
    ),
  async run(run, options) {
    const { as: user, asGroup: group, builtIn, target, namespace, output } = options;
    const baseline = baselineIn(run, options, "escalations");
    const { state } = await run.load(options);
    run.note(notesOnPatterns([state], namespace));
    const paths = (params: ParamsOf<"escalations">): AnswerOf<"escalations"> =>
      ask(state, "escalations", {
        user,
        group,
        builtIn,
        target,
        namespace,
        baseline,
        each: options.each ?? output === "wide",
        ...params,
      });
    if (editsBaseline(options))
      return writeBaselineFile(run, options, "escalations", paths({ limit: 0, entries: true }));
    const isSummed = output === "table" && (user ?? group) === undefined;
    const answer = paths({ failOn: options.failOn, limit: output === "table" || output === "wide" ? 0 : undefined });
    run.note(answer.notes);
    const reached = answer.targets.map(({ name }) => name).filter((name) => name === (target ?? name));
    return {
      answer,
      verdict: answer.verdict,
      ci: () => ciReportOfPaths(answer),
      *lines() {
        if (isSummed && answer.total > PATHS_IN_FULL)
          for (const name of reached) {
            const limit = name === (target ?? ADMIN) ? PATHS_IN_FULL : PATHS_OF_OTHERS;
            yield* targetLines(name, paths({ target: name, chokePoints: false, limit }));
          }
        else
          for (let offset = 0; offset < answer.total; offset += PAGE)
            yield* paths({ offset, limit: PAGE }).items.flatMap(pathLines);
        yield* escalationTotalsLines(answer, options);
      },
    };
  },
};
