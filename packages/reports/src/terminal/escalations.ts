import { ADMIN, TARGETS } from "@rolegraph/audit";
import type { AnswerOf } from "@rolegraph/questions";
import { count, formatRef } from "@rolegraph/rbac";
import { throughAdmin } from "../paths.ts";
import { type Line, section, SEVERITY_TONES, tone, totalsLine } from "./lines.ts";
import { leftOutLines, pathLines } from "./risks.ts";

function chokePointLines(
  {
    chokePoints,
    chokePointsComplete,
    unread,
  }: Pick<AnswerOf<"escalations">, "chokePoints" | "chokePointsComplete" | "unread">,
  target: string,
): Line[] {
  const lines = chokePoints.map(
    ({ object, index, count: subjects }) =>
      `Removing ${index === undefined ? "" : `rule ${index + 1} of `}${formatRef(object)} leaves ${count(subjects, "subject")} without a ${unread.length > 0 ? "known " : ""}path to ${target}.`,
  );
  const doubt = chokePointsComplete
    ? []
    : [tone("dim", "There were too many candidates to remove each, so this ranking may lack one.")];
  const advice =
    lines.length > 0
      ? [
          tone(
            "dim",
            "An add-on may need these. rolegraph fix plans edits that leave add-ons working, and says who loses what.",
          ),
        ]
      : [];
  return section("Choke points", [...lines, ...doubt, ...advice]);
}

/** The first few paths to one target, under its title. */
export function targetLines(name: string, { items, total, targets }: AnswerOf<"escalations">): Line[] {
  const subjects = targets.find((each) => each.name === name)?.count ?? total;
  const { title = name, severity = "error" } = TARGETS[name] ?? {};
  return [
    [tone(SEVERITY_TONES[severity], title), tone("dim", `: ${count(subjects, "subject")}`)],
    ...items.flatMap(pathLines),
    ...(total > items.length ? [tone("dim", `and ${total - items.length} more; -o wide lists all`)] : []),
    "",
  ];
}

export function escalationTotalsLines(
  answer: AnswerOf<"escalations">,
  { target, builtIn }: { target?: string; builtIn?: boolean },
): Line[] {
  const byAdmin = throughAdmin(target, answer.targets, answer.unread);
  const counts = answer.targets
    .filter(({ name }) => name === (target ?? name))
    .map((each) => `${each.count} can ${TARGETS[each.name]?.outcome ?? each.name}`);
  return [
    ...(answer.total > 0 ? [""] : []),
    totalsLine(counts, byAdmin ? "direct path" : "path", answer),
    ...(byAdmin ? [tone("yellow", byAdmin)] : []),
    ...chokePointLines(answer, target ?? ADMIN),
    ...leftOutLines(answer, builtIn),
  ];
}
