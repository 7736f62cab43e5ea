import { ask, notesOnPatterns } from "@rolegraph/questions";
import { ciReportOfRisks, onwardLines, riskLines, riskTotalsLines, triageLines } from "@rolegraph/reports";
import { type AuditOptions, BASELINE_EDITS, withAudit } from "../audit-flags.ts";
import { baselineIn, editsBaseline, writeBaselineFile } from "../baseline.ts";
import type { CommandDefinition } from "../command.ts";
import { collectList } from "../options.ts";

/** Up to this many results are each told in full. More are grouped. */
const TOLD_IN_FULL = 12;
const GROUPS_SHOWN = 60;

export const command: CommandDefinition<AuditOptions & { readonly ignore?: string[] }> = {
  description: "list dangerous access, the furthest-reaching first",
  examples: [
    "risks",
    "risks -n 'prod-*' -o wide",
    "risks -f deploy/ --write-baseline accepted.json",
    "risks --baseline accepted.json --accept '* ServiceAccount/vault/vault *' --reason 'Injects Secrets' --owner platform --expires 2030-06-30",
    "risks -f deploy/ --baseline accepted.json --fail-on warning -o sarif",
  ],
  oneSource: BASELINE_EDITS,
  flags: (each) =>
    withAudit(each.option("--ignore <rules>", "leave out these rules (with commas, or repeated)", collectList)),
  async run(run, options) {
    const { as: user, asGroup: group, builtIn, ignore, namespace, output } = options;
    const asked = { builtIn, namespace, baseline: baselineIn(run, options, "risks") };
    const { state } = await run.load(options);
    run.note(notesOnPatterns([state], namespace));
    const isOfOne = (user ?? group) !== undefined;
    // A table of many results is grouped, and describes none of them.
    const limit = output === "table" && !isOfOne ? TOLD_IN_FULL : undefined;
    const answer = ask(state, "risks", {
      ...asked,
      user,
      group,
      ignore,
      limit,
      failOn: options.failOn,
      entries: editsBaseline(options),
    });
    run.note(answer.notes);
    if (editsBaseline(options)) return writeBaselineFile(run, options, "risks", answer);
    return {
      answer,
      verdict: answer.verdict,
      ci: () => ciReportOfRisks(answer),
      lines: () => [
        ...(answer.total > answer.items.length
          ? triageLines(ask(state, "triage", { ...asked, ignore, risksOnly: true, subjects: 5, limit: GROUPS_SHOWN }))
          : answer.items.flatMap(riskLines)),
        ...(isOfOne ? onwardLines(ask(state, "escalations", { ...asked, user, group, chokePoints: false })) : []),
        ...riskTotalsLines(answer, builtIn),
      ],
    };
  },
};
