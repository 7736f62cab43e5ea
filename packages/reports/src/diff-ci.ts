/** A change's verdict for SARIF, GitHub's annotations and JUnit. */
import type { ChangeAnswers, ChangeEffects, GateCause } from "@rolegraph/questions";
import { capitalized, count, describeRule, formatRef, groupBy, joinWords } from "@rolegraph/rbac";
import { describeBreak, describeCut, placeOfViolation } from "./checks.ts";
import { type Suite, testCase } from "./junit.ts";
import { type CiReport, type CiResult, verdictPartOf } from "./sarif.ts";
import { describeGap } from "./verdict.ts";

const RULES: Readonly<Record<GateCause, string>> = {
  check: "No check breaks",
  risk: "No risk or escalation path opens",
  gain: "Nobody gains access",
  loss: "Nobody loses access",
  break: "No logged request is refused",
  loosened: "No rule of the gate is loosened",
};

function resultsOf({
  risks: { opened },
  checks,
  replay,
  causes,
}: ChangeEffects): [GateCause, Omit<CiResult, "rule" | "severity">][] {
  const each = <Item>(
    cause: GateCause,
    items: readonly Item[] | undefined,
    describe: (item: Item) => Omit<CiResult, "rule" | "severity">,
  ): ReturnType<typeof resultsOf> => (items ?? []).map((item) => [cause, describe(item)]);
  return [
    ...each("check", checks?.items, (item) => ({
      about: formatRef(item.subject),
      message: `${item.check}: ${item.message}. ${describeCut(item)}`.trim(),
      ...placeOfViolation(item, undefined),
    })),
    ...each("risk", opened.risks.items, ({ subject, title, message, cause }) => ({
      about: formatRef(subject),
      message: `${title}. ${message}`,
      ...cause.source,
    })),
    ...each("risk", opened.paths.items, ({ subject, summary, steps }) => ({
      about: formatRef(subject),
      message: `${capitalized(summary)}.`,
      ...steps[0]?.grants[0]?.binding.source,
    })),
    ...each("break", replay?.breaks, (item) => ({ about: item.user, message: `${describeBreak(item)}.` })),
    ...causes().items.flatMap(({ object, side, memberCount, rules }) =>
      each(side === "gained" ? "gain" : "loss", [object], () => ({
        about: formatRef(object),
        message: `${count(memberCount, "subject")} ${side} ${joinWords(
          rules.map((rule) => describeRule(rule, 4)),
          3,
        )}.`,
        // What was lost may be in a file that is gone.
        ...(side === "gained" && object.source),
      })),
    ),
  ];
}

/** What fails the change is an error. Of the rest, a gain or a loss is a note. */
export function ciReportOfChange(answers: ChangeAnswers): CiReport {
  const { gate, folders } = answers;
  const fails = new Set(gate.items.flatMap(({ cause, fails: isFailing }) => (isFailing ? cause : [])));
  const found: ReturnType<typeof resultsOf> = [
    ...resultsOf(answers),
    ...folders.flatMap((folder) =>
      resultsOf(folder).map(([cause, result]): (typeof found)[number] => [
        cause,
        { ...result, message: `In ${folder.name}: ${result.message}` },
      ]),
    ),
    ...gate.loosened.map(({ message, source }): (typeof found)[number] => [
      "loosened",
      { about: "The gate", message, ...source },
    ]),
  ];
  const doubts = [
    ...gate.invalid,
    ...(answers.checks?.problems ?? []).filter(({ severity }) => severity === "error"),
  ].map(({ message }) => message);
  const part = verdictPartOf(gate);
  return {
    results: found.map(([cause, result]) => ({
      rule: cause,
      severity: fails.has(cause) ? "error" : cause === "gain" || cause === "loss" ? "note" : "warning",
      ...result,
    })),
    rules: Object.entries(RULES).map(([name, title]) => ({
      name,
      title,
      help: `${title} by the change.`,
      isSecurity: true,
    })),
    ...part,
    verdict: gate.verdict,
    warning: [part.warning ?? [], doubts, answers.replay?.doubts ?? []].flat().join(" ") || undefined,
  };
}

/** A test case for each thing that can fail the change, and one for what was not analysed. */
export function suiteOfChange(answers: ChangeAnswers, context?: string): Suite {
  const { results, verdict, gaps, warning = "", note } = ciReportOfChange(answers);
  const classname = context ?? "rolegraph";
  const failing = groupBy(
    results.filter(({ severity }) => severity === "error"),
    ({ rule }) => rule,
  );
  const cases = [...failing].map(([cause, own]) =>
    testCase(
      { name: RULES[cause as GateCause], classname },
      "failure",
      own.map(({ about, message }) => `${about}: ${message}`),
    ),
  );
  const doubts = [...gaps.map(describeGap), ...(gaps.length === 0 && warning ? [warning] : [])];
  const isInDoubt = verdict === "unknown" || (verdict === "fail" && doubts.length > 0 && !answers.gate.approved);
  if (isInDoubt) cases.push(testCase({ name: "Everything that changed was analysed", classname }, "error", doubts));
  if (verdict === "pass") cases.push(testCase({ name: answers.gate.sentence, classname }));
  return {
    name: context ?? "Rolegraph gate",
    cases,
    failures: failing.size,
    errors: Number(isInDoubt),
    note: [isInDoubt ? [] : doubts, note ?? []].flat().join("\n"),
  };
}
