/** Checks' results as Markdown. */
import type { Violation } from "@rolegraph/audit";
import type { AnswerOf } from "@rolegraph/questions";
import { count, partialWarning, unique } from "@rolegraph/rbac";
import { CHECK_VERDICTS, describeCut, placeOfViolation, verdictOfChecks } from "./checks.ts";
import { code, comment, gapItems, heading, list, placeOf, sentence, titled } from "./comment.ts";
import { markdownCode } from "./tables.ts";
import { describeOtherGaps } from "./verdict.ts";

/** A comment shows this many violations of each check. */
export const VIOLATIONS_IN_COMMENT = 5;

export function policyProblemBlocks({ problems }: Pick<AnswerOf<"check">, "problems">): string[] {
  return list(
    problems
      .slice(0, 10)
      .map(({ severity, source, message }) => `**Policy ${severity}**${placeOf(source)}: ${sentence(message)}`),
    problems.length,
  );
}

/** `total` is how many violations of this check there are to tell of. */
export function violatedCheckBlock(
  check: AnswerOf<"check">["checks"][number],
  items: readonly Violation[],
  total: number,
): string {
  const own = items.filter((item) => item.check === check.name).slice(0, VIOLATIONS_IN_COMMENT);
  const fixOf = (item: Violation): string =>
    item.cut.length > 0 ? `Fix: ${sentence(describeCut(item, 2))}${placeOf(placeOfViolation(item, undefined))}` : "";
  const fixes = unique(own.map(fixOf));
  // One edit that ends them all is said once.
  const common = own.length > 1 && fixes.length === 1 ? fixes.filter(Boolean) : [];
  const lines = own.map(
    (item) =>
      `${code(item.subject)} ${sentence(item.message)}.${common.length === 0 && item.cut.length > 0 ? `\n  ${fixOf(item)}` : ""}`,
  );
  return [
    `**${markdownCode(check.name)}**: ${sentence(check.description ?? check.sentence ?? "")}`,
    ...list(lines, total),
    ...common,
  ].join("\n\n");
}

export function checkComment(answer: AnswerOf<"check">): string {
  const { checks, items } = answer;
  const others = checks.filter(({ verdict }) => verdict !== "violated");
  return comment([
    {
      blocks: [
        heading(answer.verdict, verdictOfChecks(answer)),
        ...[answer.unread.length === 0 ? partialWarning(answer) : undefined, describeOtherGaps(answer)].flatMap(
          (text) => (text ? sentence(text) : []),
        ),
        ...policyProblemBlocks(answer),
      ],
    },
    titled("Not analysed", gapItems(answer)),
    {
      blocks: checks
        .filter(({ verdict }) => verdict === "violated")
        .map((check) => violatedCheckBlock(check, items, check.violations)),
    },
    {
      summary: count(others.length, others.length < checks.length ? "other check" : "check"),
      blocks: others.flatMap((check) =>
        list([`${CHECK_VERDICTS[check.verdict]}: ${markdownCode(check.name)} ${sentence(check.sentence ?? "")}`]),
      ),
    },
  ]);
}
