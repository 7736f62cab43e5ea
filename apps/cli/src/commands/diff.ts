import { UsageLog } from "@rolegraph/audit";
import { textAtRevision } from "@rolegraph/inputs";
import { ask, askAboutChange, GATE_CAUSES, mergeGaps, notesOnPatterns, requireComparison } from "@rolegraph/questions";
import { joinWords } from "@rolegraph/rbac";
import { diffComment, diffLines, indented, problemLines, warningLine } from "@rolegraph/reports";
import { InvalidArgumentError } from "commander";
import { AUDIT_LOG_FORMATS, readLogs } from "../audit-logs.ts";
import type { CommandDefinition } from "../command.ts";
import { comparedSourceOf, type SideOptions, withSides } from "../diff-sources.ts";
import {
  baseUrlOption,
  collect,
  collectList,
  type CommonOptions,
  withNamespacePatterns,
  withOutput,
  withSource,
} from "../options.ts";

type Options = CommonOptions<"markdown"> &
  SideOptions & {
    readonly policy?: string[];
    readonly failOn?: string[];
    readonly baseUrl: string;
    readonly link: boolean;
  };

const FAILURES = [...GATE_CAUSES, "never"];

function failures(text: string, earlier: readonly string[] = []): string[] {
  const named = collectList(text.toLowerCase());
  if (named.every((word) => FAILURES.includes(word))) return [...earlier, ...named];
  throw new InvalidArgumentError(`Choose from ${joinWords(FAILURES)}.`);
}

/** A change could pass by weakening the very checks that judge it. */
function warningsOnPolicy(
  { since, filename: [first = "."] = [], policy = [] }: Options,
  texts: readonly string[],
): string[] {
  const lines = (text: string | undefined): string | undefined => text?.replaceAll("\r", "");
  return policy
    .filter(
      (file, index) =>
        since !== undefined &&
        file !== "-" &&
        ![undefined, lines(texts[index])].includes(lines(textAtRevision(since, first, file))),
    )
    .map((file) => `This change also edits ${file}, and is judged by the new text.`);
}

export const command: CommandDefinition<Options> = {
  description: "show who gains and loses what by a change, or between two states",
  examples: [
    "diff --change new-role.yaml",
    "diff --delete clusterrole/deployer --audit-log audit.log",
    "diff --since origin/main -f deploy/ --policy rbac-policy.yaml -o markdown",
    "diff -f deploy/ --defaults 1.33 --to-defaults 1.34",
    "diff --context staging --to-context production",
  ],
  oneSource: ["since"],
  flags(each) {
    withSides(each)
      .option(
        "--policy <file>",
        "also show the checks of this file that the change breaks, and exit with 1 if any (repeatable)",
        collect,
      )
      .option("--audit-log <file>", `list the logged requests that would now be refused: ${AUDIT_LOG_FORMATS}`, collect)
      .option(
        "--fail-on <what>",
        "exit with 1 on any gain, any loss, a new or worse risk or path, a break of a logged request, or never (with commas, or repeated)",
        failures,
      )
      .addOption(baseUrlOption())
      .option("--no-link", "leave the link, which holds the objects, out of the Markdown");
    return withSource(withOutput(withNamespacePatterns(each), "markdown"));
  },
  async run(run, options) {
    const { output, namespace, failOn = [options.policy ? "check" : "never"] } = options;
    const policy = options.policy && (await run.policy(options.policy));
    const comparison = requireComparison((await run.load(options, { source: comparedSourceOf(options) })).comparison);
    const inputs = { auditLog: options.auditLog && (await readLogs(run, options.auditLog, new UsageLog(true))) };
    const answers = askAboutChange(comparison, { namespace, failOn, ...policy }, inputs);
    const { gate, replay } = answers;
    const warnings = warningsOnPolicy(options, policy?.policy ?? []);
    run.note(notesOnPatterns([comparison.before, comparison.after], namespace));
    run.warn([
      ...problemLines(answers.checks?.problems ?? []),
      ...[...warnings, ...(replay?.doubts ?? [])].map(warningLine),
    ]);
    const link =
      output === "markdown" && options.link
        ? (await import("@rolegraph/links")).linkToChange(comparison, answers, options.baseUrl, policy?.policy)
        : undefined;
    return {
      answer: gate,
      verdict: gate.verdict,
      json() {
        const checks = policy && ask(comparison, "diff-checks", policy);
        return {
          verdict: gate.verdict,
          ...ask(comparison, "diff", { namespace }),
          ...ask(comparison, "diff-risks", { namespace }),
          ...(checks && { checks: checks.checks, violations: checks.items, problems: checks.problems }),
          ...(replay && { breaks: replay.breaks, replayed: replay.replayed, unexplained: replay.unexplained }),
          ...mergeGaps([gate]),
        };
      },
      lines: () =>
        output === "markdown"
          ? indented(diffComment(answers, { warnings, link }), 0)
          : diffLines(answers, ask(comparison, "diff-groups", { namespace })),
    };
  },
};
