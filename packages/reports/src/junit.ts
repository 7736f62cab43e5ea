/** Checks as a JUnit report, which most CI systems can show: a test case for each. */
import type { Violation } from "@rolegraph/audit";
import type { AnswerOf } from "@rolegraph/questions";
import {
  count,
  formatRef,
  formatRoute,
  formatPlace,
  groupBy,
  hidingGaps,
  partialWarning,
  unique,
} from "@rolegraph/rbac";
import { describeCut } from "./checks.ts";
import { describeGap, describeOtherGaps } from "./verdict.ts";

/** XML cannot hold most control characters or half a surrogate pair, even as entities. */
function escaped(text: string): string {
  return text
    .replace(/(?![\n\t])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, "\uFFFD")
    .replace(/[<>&"]/g, (char) => `&#${char.charCodeAt(0)};`);
}

function element(
  name: string,
  attributes: Readonly<Record<string, string | number | undefined>>,
  content = "",
): string {
  const pairs = Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : ` ${key}="${escaped(String(value))}"`,
  );
  return `<${name}${pairs.join("")}${content === "" ? "/>" : `>${content}</${name}>`}`;
}

/** `details` are the lines of a failure or an error. */
export function testCase(
  attributes: { name: string; classname: string },
  outcome?: "failure" | "error",
  details: readonly string[] = [],
): string {
  return element(
    "testcase",
    attributes,
    outcome && element(outcome, { message: details[0] }, escaped(details.join("\n"))),
  );
}

function linesOf(item: Violation): string[] {
  const routes = item.grants.map(
    (grant) => `  ${formatRoute(grant)}${grant.origin.source ? `  ${formatPlace(grant.origin.source)}` : ""}`,
  );
  return [
    `${formatRef(item.subject)} ${item.message}`,
    ...unique(routes),
    ...(item.cut.length > 0 ? [`  ${describeCut(item)}`] : []),
  ];
}

export interface Suite {
  readonly name: string;
  readonly cases: readonly string[];
  readonly failures: number;
  readonly errors: number;
  readonly note?: string;
}

export function toJunit(suites: readonly Suite[]): string {
  const totalsOf = (some: readonly Suite[]): Record<string, number> => ({
    tests: some.reduce((sum, { cases }) => sum + cases.length, 0),
    failures: some.reduce((sum, { failures }) => sum + failures, 0),
    errors: some.reduce((sum, { errors }) => sum + errors, 0),
  });
  const elements = suites.map((suite) =>
    element(
      "testsuite",
      { name: suite.name, ...totalsOf([suite]) },
      `${[...suite.cases, ...(suite.note ? [element("system-out", {}, escaped(suite.note))] : [])].map((each) => `\n  ${each}`).join("")}\n`,
    ),
  );
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element("testsuites", totalsOf(suites), `\n${elements.join("\n")}\n`)}\n`;
}

export function suiteOfUnreachable({ context: name, cause: message }: { context: string; cause: string }): Suite {
  const cases = [element("testcase", { name: "The cluster answers", classname: name }, element("error", { message }))];
  return { name, cases, failures: 0, errors: 1 };
}

/** A check that could not be decided is an error, not a skipped test, which would pass for green. */
export function suiteOfChecks(answer: AnswerOf<"check">, context?: string): Suite {
  const classname = context ?? "rolegraph";
  const byCheck = groupBy(answer.items, ({ check }) => check);
  const errors = answer.problems
    .filter(({ severity }) => severity === "error")
    .map(({ source, message }) => `${source ? `${formatPlace(source)}: ` : ""}${message}`);
  const cases = answer.checks.map(({ name, sentence, source, verdict, violations }) => {
    const outcomes = {
      holds: "",
      violated: element(
        "failure",
        { message: `${count(violations, "violation")}. ${sentence ?? ""}` },
        escaped((byCheck.get(name) ?? []).flatMap(linesOf).join("\n")),
      ),
      unknown: element("error", { message: partialWarning(answer) }),
      invalid: element("error", { message: "This check has an error, so it was not decided." }),
    };
    return element("testcase", { name, classname, file: source?.file, line: source?.line }, outcomes[verdict]);
  });
  const gaps = hidingGaps(answer.unread).map(describeGap);
  if (errors.length > 0) cases.push(testCase({ name: "The policy file", classname }, "error", errors));
  if (gaps.length > 0) cases.push(testCase({ name: "Everything was analysed", classname }, "error", gaps));
  const howMany = (...verdicts: string[]): number =>
    answer.checks.filter(({ verdict }) => verdicts.includes(verdict)).length;
  return {
    name: context ?? "Rolegraph checks",
    cases,
    failures: howMany("violated"),
    errors: howMany("unknown", "invalid") + Math.min(1, errors.length) + Math.min(1, gaps.length),
    note: describeOtherGaps(answer),
  };
}
