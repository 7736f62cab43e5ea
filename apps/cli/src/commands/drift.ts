import { ask, notesOnPatterns } from "@rolegraph/questions";
import { UserError } from "@rolegraph/rbac";
import { driftLines, problemLines, tableOf } from "@rolegraph/reports";
import type { CommandDefinition } from "../command.ts";
import {
  collectList,
  type CommonOptions,
  TABLE_FORMATS,
  withNamespacePatterns,
  withOutput,
  withSource,
} from "../options.ts";

export const command: CommandDefinition<CommonOptions<string> & { readonly failOn?: string[] }> = {
  description: "compare the roles and bindings that manifests declare with a cluster's",
  examples: [
    "derive view --without configmaps --demo > role.yaml",
    "drift -f role.yaml --demo",
    "drift -f role.yaml -n 'payments*' -o wide --demo",
  ],
  // The files are what is declared for every cluster.
  fleet: "kubeconfig",
  flags: (each) =>
    withSource(
      withOutput(
        withNamespacePatterns(
          each.option(
            "--fail-on <states>",
            "exit with 1 on what is changed, missing (by default both), unmanaged (then on all three), or never",
            collectList,
          ),
        ),
        "wide",
        ...TABLE_FORMATS,
      ),
    ),
  async run(run, options) {
    const { filename, namespace, failOn, output } = options;
    if (!filename) throw new UserError("No manifests are named.", "Give the repository's with -f PATH or -k FOLDER.");
    if (options.change ?? options.delete)
      throw new UserError(
        "drift compares what is declared with what is there.",
        "Drop --change and --delete, or use diff.",
      );
    const { about, state } = await run.load(
      { base: options.demo ? undefined : "cluster", ...options, filename: undefined, change: filename },
      { lists: "rbac", isQuiet: true, hintWithoutCluster: "or compare with a snapshot, by --base FILE" },
    );
    run.warn(problemLines(state.policy.snapshot.problems));
    const answer = ask(about, "drift", { namespace, failOn });
    run.note([...answer.notes, ...notesOnPatterns([state], namespace)]);
    return {
      answer,
      verdict: answer.verdict,
      table: () => tableOf("drift", answer),
      lines: () => driftLines(answer, output === "wide"),
    };
  },
};
