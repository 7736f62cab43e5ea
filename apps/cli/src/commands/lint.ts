import { ask, notesOnPatterns } from "@rolegraph/questions";
import { ciReportOfFindings, lintLines, problemLines } from "@rolegraph/reports";
import type { CommandDefinition } from "../command.ts";
import {
  collectList,
  type CommonOptions,
  type GateOptions,
  withGate,
  withNamespacePatterns,
  withOutput,
  withSource,
} from "../options.ts";

export const command: CommandDefinition<CommonOptions<"wide"> & GateOptions & { readonly ignore?: string[] }> = {
  description: "find the RBAC mistakes that Kubernetes accepts without a word",
  examples: ["lint --demo", "lint --fail-on warning --ignore unused-role -o github --demo"],
  flags(each) {
    each.option("--ignore <rules>", "leave out these rules (with commas, or repeated)", collectList);
    return withSource(withOutput(withGate(withNamespacePatterns(each), "error"), "wide", "sarif", "github"));
  },
  async run(run, options) {
    const { ignore, namespace, failOn } = options;
    const { state } = await run.load(options, { isQuiet: true });
    const answer = ask(state, "lint", { ignore, namespace, failOn, effects: true });
    run.note(notesOnPatterns([state], namespace));
    const reported = new Set(
      (namespace === undefined ? answer : ask(state, "lint", {})).items.map(({ message }) => message),
    );
    run.warn(problemLines(state.policy.snapshot.problems.filter(({ message }) => !reported.has(message))));
    return {
      answer,
      verdict: answer.verdict,
      ci: () => ciReportOfFindings(answer),
      lines: () => lintLines(answer, options.output === "wide"),
    };
  },
};
