import { headlinesOf, isRoutine, withoutTold } from "../headlines.ts";
import type { Replay } from "@rolegraph/audit";
import type { AnswerOf, ChangeAnswers, ChangeEffects } from "@rolegraph/questions";
import {
  count,
  formatRef,
  formatRequest,
  formatRoute,
  formatRule,
  formatSource,
  type Gap,
  hidingGaps,
  joinWords,
  type PolicyRule,
  unique,
} from "@rolegraph/rbac";
import { verdictOfChange, verdictOfReplay } from "../checks.ts";
import { adviceOnGate, leadToEarlierChecks } from "../verdict.ts";
import { checkLines } from "./checks.ts";
import { type Line, section, table, tone } from "./lines.ts";
import { gapItemLines, verdictLine } from "./problems.ts";
import { pathLines, riskLines } from "./risks.ts";

const BREAKS_SHOWN = 50;

function ruleLines({ gained, lost }: { gained: readonly PolicyRule[]; lost: readonly PolicyRule[] }): Line[] {
  return [
    ...gained.map((rule) => tone("green", `  + ${formatRule(rule)}`)),
    ...lost.map((rule) => tone("red", `  - ${formatRule(rule)}`)),
  ];
}

function remarkLines({ outcomes, hints }: AnswerOf<"diff-groups">): Line[] {
  return [
    ...hints.map(({ object, message }) => tone("yellow", `${formatRef(object)}: ${message}`)),
    ...outcomes
      .filter(({ reason, outcome }) => reason && outcome !== "refused")
      .map((each) => tone("yellow", `${formatRef(each)} is ${each.outcome}. ${each.reason ?? ""}`)),
  ];
}

function accessChangeLines(answer: AnswerOf<"diff-groups">): Line[] {
  const { sentence, items, roles } = answer;
  return [
    tone("bold", sentence),
    ...remarkLines(answer),
    ...items.flatMap((group) => [
      "",
      ...group.members.flatMap(({ subject, namespace, gainedBy, lostBy }): Line[] => [
        `${formatRef(subject)} ${namespace === undefined ? "cluster-wide" : `in ${namespace}`}`,
        ...unique([...gainedBy, ...lostBy].map(formatRoute)).map((route) => tone("dim", `    ${route}`)),
      ]),
      ...(group.memberCount > group.members.length
        ? [`and ${group.memberCount - group.members.length} more; -o json lists all`]
        : []),
      ...ruleLines(group),
    ]),
    ...(roles.length > 0 ? ["", tone("bold", "Roles")] : []),
    ...roles.flatMap((role): Line[] => [
      [
        formatRef(role),
        ...role.addedFeeders.map((name) => tone("dim", `  new feeder ${name}`)),
        ...role.removedFeeders.map((name) => tone("dim", `  no longer fed by ${name}`)),
      ],
      ...ruleLines(role),
    ]),
  ];
}

function riskChangeLines(verb: string, { risks, paths }: AnswerOf<"diff-risks">["opened"]): Line[] {
  if (risks.total + paths.total === 0) return [];
  const amounts = [
    ...(risks.total > 0 ? [count(risks.total, "risk")] : []),
    ...(paths.total > 0 ? [count(paths.total, "escalation path")] : []),
  ];
  const more = risks.total + paths.total > risks.items.length + paths.items.length ? "; -o json lists all" : "";
  return [
    "",
    tone("bold", `${verb} ${joinWords(amounts)}${more}`),
    ...risks.items.flatMap(riskLines),
    ...paths.items.flatMap(pathLines),
  ];
}

function brokenCheckLines(answer: AnswerOf<"diff-checks">): Line[] {
  const broken = answer.checks.filter(({ added }) => added > 0);
  return [
    tone("bold", verdictOfChange(answer)),
    "",
    ...broken.flatMap((check) => checkLines(check, answer.items, check.added)),
  ];
}

function replayLines(replayed: Replay, unread: readonly Gap[]): Line[] {
  const { breaks } = replayed;
  const rows = breaks
    .slice(0, BREAKS_SHOWN)
    .map(({ count: times, user, request, through }) => [
      String(times),
      user,
      formatRequest(request),
      tone("dim", through.map(formatRoute).join("; ")),
    ]);
  return [
    tone("bold", verdictOfReplay(replayed, unread)),
    ...(rows.length > 0 ? table(["TIMES", "USER", "REQUEST", "WAS ALLOWED BY"], rows) : []),
    ...(breaks.length > rows.length ? [`and ${breaks.length - rows.length} more; -o json lists all`] : []),
    "",
  ];
}

/** Beyond so many subjects, a change is more than a few bindings. */
const FEW_SUBJECTS = 20;

function effectLines({ risks, checks, replay, groups, causes }: ChangeEffects): Line[] {
  const all = groups();
  const own = all.gainers + all.losers <= FEW_SUBJECTS ? causes().items : [];
  const headlines = headlinesOf(own, (text) => text).map(({ text }) => tone("bold", text));
  const isAllRoutine = own.length > 0 && own.every(isRoutine) && all.roles.length === 0 && !all.partial;
  return [
    ...(checks ? brokenCheckLines(checks) : []),
    ...(replay ? replayLines(replay, replay.unread) : []),
    ...(isAllRoutine ? [...headlines, ...remarkLines(all)] : accessChangeLines(all)),
    ...riskChangeLines("Opens", isAllRoutine ? withoutTold(risks.opened, own, "gained") : risks.opened),
    ...riskChangeLines("Closes", isAllRoutine ? withoutTold(risks.closed, own, "lost") : risks.closed),
    ...(risks.accepted > 0 ? [tone("dim", `The baseline accepts ${count(risks.accepted, "new result")}.`)] : []),
  ];
}

/** `isGate`: even a plain pass is told. */
export function diffLines(answers: ChangeAnswers, isGate: boolean): Line[] {
  const { gate, earlierChecks, folders } = answers;
  const advice = adviceOnGate(gate);
  return [
    ...(folders.length > 0 ? [tone("dim", "With all folders together:")] : []),
    ...effectLines(answers),
    ...folders.flatMap((folder) =>
      section(`── In ${folder.name}, as it may go to a cluster of its own ──`, effectLines(folder)),
    ),
    ...section("Loosened rules", [
      ...gate.loosened.map(({ message, source }): Line => [
        `  ${message}`,
        tone("dim", source ? `  ${formatSource(source)}` : ""),
      ]),
      ...leadToEarlierChecks(earlierChecks).flatMap((text) => ["", text]),
      ...(earlierChecks?.checks.flatMap((check) =>
        check.added > 0 ? checkLines(check, earlierChecks.items, check.added) : [],
      ) ?? []),
    ]),
    ...section(
      "Not analysed",
      gapItemLines(hidingGaps(gate.unread)).map((text) => `  ${text}`),
    ),
    ...(advice ? [tone("dim", advice)] : []),
    ...(isGate || gate.verdict !== "pass" ? ["", verdictLine(gate.verdict, gate.sentence)] : []),
  ];
}
