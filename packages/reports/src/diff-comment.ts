/** A change as a comment that is read in ten seconds: the verdict, what it breaks and opens, and who gains what. The rest is folded. */
import { headlinesOf, isRoutine, withoutTold } from "./headlines.ts";
import { type Escalation, type Risk } from "@rolegraph/audit";
import type { AnswerOf, ChangeAnswers, ChangeEffects, ItemOf } from "@rolegraph/questions";
import { count, describeRule, joinWords, type PolicyRule, type SourceLocation, uncapitalized } from "@rolegraph/rbac";
import { policyProblemBlocks, violatedCheckBlock } from "./check-comment.ts";
import { CHECK_VERDICTS, describeBreak, verdictOfReplay } from "./checks.ts";
import { code, comment, gapItems, heading, list, placeOf, type Section, sentence, titled } from "./comment.ts";
import { markdownCode } from "./tables.ts";
import { adviceOnGate, describeOtherGaps, hasRemarks, leadToEarlierChecks } from "./verdict.ts";

const SHOWN = { headlines: 10, paths: 5, causes: 5, rules: 4, members: 3, breaks: 5, folded: 25 };

function rulesBlock(
  { gained = [], lost = [] }: { gained?: readonly PolicyRule[]; lost?: readonly PolicyRule[] },
  limit: number,
): string {
  const lines = [...gained.map((rule) => ["+", rule] as const), ...lost.map((rule) => ["-", rule] as const)];
  const shown = lines
    .slice(0, lines.length > limit + 1 ? limit : undefined)
    .map(([mark, rule]) => `${mark} ${describeRule(rule, 8).slice(0, 500)}`);
  const more = lines.length > shown.length ? [`  and ${count(lines.length - shown.length, "more rule")}`] : [];
  // Each line starts with a mark of ours, so none can close the fence.
  return `\`\`\`diff\n${[...shown, ...more].map((line) => line.replace(/[\r\n]+/g, " ")).join("\n")}\n\`\`\``;
}

function causeBlock({ object, side, rules, members, memberCount }: ItemOf<"diff-causes">): string {
  const where = (namespaces: readonly string[] | undefined): string =>
    namespaces ? `in ${sentence(joinWords(namespaces, 2))}` : "cluster-wide";
  const named = members
    .slice(0, SHOWN.members)
    .map(({ subject, namespaces }) => `${code(subject)} ${where(namespaces)}`);
  const who = joinWords([
    ...named,
    ...(memberCount > named.length ? [count(memberCount - named.length, "other")] : []),
  ]);
  const verb = (side === "gained" ? "gain" : "lose") + (memberCount === 1 ? "s" : "");
  return `Through **${code(object)}**${placeOf(object.source)}, ${who} ${verb}:\n\n${rulesBlock({ [side]: rules }, SHOWN.rules)}`;
}

function pathItem({ subject, summary, steps, length, subjectCount }: Escalation): string {
  const way = steps
    .filter(({ rule }) => rule !== "cluster-admin")
    .map(({ action, namespace }) => action + (namespace ? ` in ${namespace}` : ""));
  const others = subjectCount === undefined ? "" : ` and ${count(subjectCount - 1, "other")}`;
  return `${code(subject)}${others} ${length === 0 ? "is cluster-admin" : `${summary}: ${sentence(way.join(", then "))}`}.`;
}

function riskItem({ title, message, cause }: Risk): string {
  return `**${title}.** ${sentence(message)}${placeOf(cause.source)}`;
}

function brokenCheckBlocks(checks: AnswerOf<"diff-checks"> | undefined): string[] {
  return (
    checks?.checks.flatMap((check) => (check.added > 0 ? violatedCheckBlock(check, checks.items, check.added) : [])) ??
    []
  );
}

function openedItems({ paths, risks }: AnswerOf<"diff-risks">["opened"]): string[] {
  return list(
    [...paths.items.slice(0, SHOWN.paths).map(pathItem), ...risks.items.slice(0, SHOWN.paths).map(riskItem)],
    paths.total + risks.total,
  );
}

function breakItems(replay: ChangeEffects["replay"]): string[] {
  return list(
    replay?.breaks.slice(0, SHOWN.breaks).map((each) => `${sentence(describeBreak(each))}.`) ?? [],
    replay?.breaks.length,
  );
}

function folderSection({ name, causes, risks, checks, replay }: ChangeAnswers["folders"][number]): Section {
  return titled(`In ${sentence(name)}`, [
    "This folder may go to a cluster of its own. With all folders together, the following does not show.",
    ...brokenCheckBlocks(checks),
    ...openedItems(risks.opened),
    ...breakItems(replay),
    ...causes().items.slice(0, SHOWN.causes).map(causeBlock),
  ]);
}

/** What keeps the change from passing, though it was not shown to do harm. */
function doubtSections({ gate, earlierChecks }: ChangeAnswers): Section[] {
  const advice = adviceOnGate(gate);
  const placed = ({ message, source }: { message: string; source?: SourceLocation }): string =>
    sentence(message) + placeOf(source);
  return [
    titled("Loosened rules", [
      ...list(gate.loosened.slice(0, SHOWN.folded).map(placed), gate.loosened.length),
      ...leadToEarlierChecks(earlierChecks),
      ...brokenCheckBlocks(earlierChecks),
    ]),
    titled("Not analysed", [
      ...gapItems(gate),
      ...list(
        [...gate.invalid.map(placed), ...gate.notes.map(sentence)].slice(0, SHOWN.folded),
        gate.invalid.length + gate.notes.length,
      ),
    ]),
    { blocks: advice ? [sentence(advice)] : [] },
  ];
}

export function diffComment(answers: ChangeAnswers, link?: string): string {
  const { gate, risks, checks, replay } = answers;
  const causes = answers.causes();
  const [opened, closed] = [
    withoutTold(risks.opened, causes.items, "gained"),
    withoutTold(risks.closed, causes.items, "lost"),
  ];
  const broken = checks?.checks.filter(({ added }) => added > 0) ?? [];
  const headlines = headlinesOf(causes.items).slice(0, SHOWN.headlines);
  const told = new Set(headlines.flatMap((each) => each.causes));
  const untold = causes.items.filter((each) => !(told.has(each) && isRoutine(each)));
  const gains = untold.filter(({ side }) => side === "gained").slice(0, SHOWN.causes);
  const losses = untold.filter(({ side }) => side === "lost").slice(0, Math.max(1, SHOWN.causes - gains.length));
  const others = untold.filter((each) => !gains.includes(each) && !losses.includes(each));
  const isAllTold = told.size === causes.total && told.size > 0 && answers.folders.length === 0;
  const lines = headlines.map(({ text, causes: [first] }) => text + placeOf(first?.object.source));
  // One binding is the whole story, unless something else fails the change.
  const isOneLine =
    isAllTold && lines.length === 1 && broken.length + gate.loosened.length === 0 && gate.verdict !== "unknown";
  const verdict = isAllTold
    ? gate.sentence.replace(/[\d,]+ risks? or escalation paths?/, "dangerous access")
    : gate.sentence;
  const [paths, serious] = [opened.paths.items.slice(0, SHOWN.paths), opened.risks.items.slice(0, SHOWN.paths)];
  const notes = [
    ...causes.hints.map(({ object, message }) => `${code(object)}: ${sentence(message)}`),
    ...causes.outcomes
      .filter(({ reason }) => reason)
      .map((each) => `${code(each)} is ${each.outcome}. ${each.reason ?? ""}`),
  ];
  const furtherOpened = opened.paths.total + opened.risks.total - paths.length - serious.length;
  const standing = checks?.checks.filter(({ added }) => added === 0) ?? [];
  const has = (wanted: string): boolean => standing.some(({ verdict }) => verdict === wanted);
  const earlier = has("violated")
    ? ", some violated before this change"
    : has("unknown") && gate.verdict === "pass"
      ? ", some unknown for gaps that do not stop this change"
      : "";

  return comment(
    [
      {
        blocks: [
          heading(gate.verdict, isOneLine ? (headlines[0]?.text ?? "") : verdict, hasRemarks(gate)),
          ...(isOneLine ? [verdict + placeOf(causes.items[0]?.object.source)] : list(lines)),
          ...[
            answers.folders.length > 0
              ? `With all folders together: ${uncapitalized(causes.sentence)}`
              : isAllTold && !causes.partial
                ? ""
                : causes.sentence,
            describeOtherGaps(gate),
            risks.accepted > 0 ? `The baseline accepts ${count(risks.accepted, "new result")}.` : "",
          ]
            .filter(Boolean)
            .map(sentence),
        ],
      },
      {
        blocks: checks
          ? policyProblemBlocks({ problems: checks.problems.filter(({ severity }) => severity === "error") })
          : [],
      },
      titled("Broken checks", brokenCheckBlocks(checks)),
      titled("New paths and risks", openedItems(opened)),
      titled("Would be refused", breakItems(replay)),
      ...doubtSections(answers),
      ...answers.folders.map(folderSection),
      titled("Who gains what", gains.map(causeBlock)),
      titled("Who loses what", losses.map(causeBlock)),
      titled("May not do what was meant", list(notes.slice(0, SHOWN.paths), notes.length)),
      {
        summary: count(furtherOpened, "more new path or risk", "more new paths and risks"),
        blocks: list(
          [
            ...opened.paths.items.slice(paths.length).map(pathItem),
            ...opened.risks.items.slice(serious.length).map(riskItem),
          ],
          furtherOpened,
        ),
      },
      {
        summary: `Closes ${count(closed.risks.total, "risk")} and ${count(closed.paths.total, "escalation path")}`,
        blocks: list(
          [
            ...closed.paths.items.map((each) => `No longer true: ${pathItem(each)}`),
            ...closed.risks.items.map(riskItem),
          ],
          closed.paths.total + closed.risks.total,
        ),
      },
      {
        summary: `${count(standing.length, broken.length > 0 ? "other check" : "check")}${earlier}`,
        blocks: list(
          standing
            .slice(0, 100)
            .map(
              ({ name, verdict, ended }) =>
                `${CHECK_VERDICTS[verdict]}: ${markdownCode(name)}${ended > 0 ? `. The change ends ${count(ended, "violation")}.` : ""}`,
            ),
          standing.length,
        ),
      },
      { summary: "The audit log", blocks: replay ? [sentence(verdictOfReplay(replay, causes.unread))] : [] },
      {
        summary: count(others.length + causes.total - causes.items.length, "more cause"),
        blocks: [...others.map(causeBlock), ...list([], causes.total - causes.items.length)],
      },
      {
        summary: count(causes.roles.length, "role changes", "roles change"),
        blocks: [
          ...causes.roles.slice(0, 500).map((role) => `${code(role)}\n\n${rulesBlock(role, SHOWN.folded)}`),
          ...list([], Math.max(0, causes.roles.length - 500)),
        ],
      },
    ],
    link && `[Open the graph in Rolegraph](<${link}>)`,
  );
}
