import { UsageLog } from "@rolegraph/audit";
import { revisionBeforePendingWork } from "@rolegraph/inputs";
import { TERRAFORM_PLAN } from "@rolegraph/manifests";
import { askAboutChange, notesOnPatterns, openedEntriesOf, requireComparison } from "@rolegraph/questions";
import { joinWords, severityCalled } from "@rolegraph/rbac";
import {
  ciReportOfChange,
  diffComment,
  diffJson,
  diffLines,
  indented,
  problemLines,
  suiteOfChange,
} from "@rolegraph/reports";
import { InvalidArgumentError } from "commander";
import { AUDIT_LOG_FORMATS, readLogs } from "../audit-logs.ts";
import { acceptOpened, baselineIn, type BaselineOptions, withAcceptance } from "../baseline.ts";
import type { CommandDefinition } from "../command.ts";
import { comparedSourceOf, isPlanAlone, withSides } from "../diff-sources.ts";
import { earlierRulesOf, type RuleOptions } from "../earlier-rules.ts";
import {
  baseUrl,
  collect,
  collectList,
  type CommonOptions,
  withNamespacePatterns,
  withOutput,
  withSource,
} from "../options.ts";

type Options = CommonOptions<"markdown" | "sarif" | "github" | "junit"> &
  BaselineOptions &
  RuleOptions & { readonly failOn?: string[]; readonly baseUrl?: string; readonly link: boolean };

const FAILURES = ["gain", "loss", "risk", "break", "never", "high", "medium", "low"];

function failures(text: string, earlier: readonly string[] = []): string[] {
  const named = collectList(text.toLowerCase());
  if (named.every((word) => FAILURES.includes(word) || severityCalled(word))) return [...earlier, ...named];
  throw new InvalidArgumentError(`Choose from ${joinWords(FAILURES)}.`);
}

function withRevision(options: Options): Options {
  return options.pending ? { ...options, since: revisionBeforePendingWork() } : options;
}

export const command: CommandDefinition<Options> = {
  description: "show who gains and loses what by a change, or between two states",
  examples: [
    "diff --delete clusterrole/deployer --demo",
    "diff --delete rolebinding/payments/developers --fail-on loss -o markdown --demo",
    "diff --defaults 1.33 --to-defaults 1.34 --demo",
  ],
  oneSource: ["accept"],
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
        "exit with 1 on any gain, any loss, a new or worse risk or path (with high, medium or low: of that severity or above), a break of a logged request, or never (with commas, or repeated)",
        failures,
      )
      .option("--baseline <file>", "leave out the new risks and paths that this file accepts")
      .option(
        "--approved",
        "a reviewer has read the touched gaps and loosened rules: list them, and do not fail on them",
      )
      .option("--base-url <url>", "end the Markdown with a link to this Rolegraph, which holds the objects", baseUrl)
      .option("--no-link", "leave that link out");
    withAcceptance(each, "new risks and paths");
    return withSource(withOutput(withNamespacePatterns(each), "markdown", "sarif", "github", "junit"));
  },
  source(given) {
    const options = withRevision(given);
    return comparedSourceOf(options, earlierRulesOf(options).configs);
  },
  async run(run, given) {
    const options = withRevision(given);
    const { output, namespace, approved, failOn = [options.policy ? "check" : "never"] } = options;
    const policy = options.policy && (await run.policy(options.policy));
    const written = baselineIn(run, options, "risks");
    const { configs, ...earlier } = earlierRulesOf(options);
    const loaded = await run.load(options, { source: comparedSourceOf(options, configs), isChange: true });
    const hasChange = !isPlanAlone(options) || loaded.state.input?.ignored.some(({ kind }) => kind === TERRAFORM_PLAN);
    const comparison = requireComparison(hasChange ? loaded.comparison : undefined);
    const inputs = { auditLog: options.auditLog && (await readLogs(run, options.auditLog, new UsageLog(true))) };
    const baseline = options.accept
      ? await acceptOpened(run, options, openedEntriesOf(comparison, namespace))
      : written;
    const params = { namespace, failOn, approved, baseline, ...policy, ...earlier };
    const answers = askAboutChange(comparison, params, inputs, output !== "table" && output !== "markdown");
    const { gate, checks } = answers;
    run.note([...notesOnPatterns([comparison.before, comparison.after], namespace), ...gate.notes]);
    if (
      options.policy &&
      !options.failOn &&
      gate.verdict === "pass" &&
      gate.items.some(({ cause }) => cause === "risk")
    )
      run.note(["Only broken checks fail this change. Add --fail-on risk to fail on the new risks and paths too."]);
    run.warn(problemLines(checks?.problems ?? []));
    const link =
      output === "markdown" && options.link && options.baseUrl !== undefined
        ? (await import("@rolegraph/links")).linkToChange(comparison, answers, options.baseUrl, policy?.policy)
        : undefined;
    return {
      answer: gate,
      verdict: gate.verdict,
      isGate: output === "markdown" || !failOn.includes("never"),
      namesGaps: output === "table",
      ci: () => ciReportOfChange(answers),
      junit: () => [suiteOfChange(answers, run.fleet?.context)],
      json: () => diffJson(answers),
      lines: () =>
        output === "markdown" ? indented(diffComment(answers, link), 0) : diffLines(answers, !failOn.includes("never")),
    };
  },
};
