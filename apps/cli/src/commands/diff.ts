import { type Replay, UsageLog } from "@rolegraph/audit";
import { dropsInput } from "@rolegraph/manifests";
import { type AnswerOf, ask, notesOnPatterns } from "@rolegraph/questions";
import {
  count,
  formatRef,
  formatRequest,
  formatRoute,
  formatRule,
  type Gap,
  hidingGaps,
  joinWords,
  type PolicyRule,
  unique,
  UserError,
} from "@rolegraph/rbac";
import { changeReviewOf, diffComment, hasPolicyError, verdictOfChange, verdictOfReplay } from "@rolegraph/reports";
import { Command, InvalidArgumentError } from "commander";
import { AUDIT_LOG_FORMATS, readLogs } from "../audit-logs.ts";
import { EXIT } from "../failure.ts";
import { FleetCommand } from "../fleet/command.ts";
import {
  collect,
  collectList,
  type CommonOptions,
  withExamples,
  withNamespacePatterns,
  withOutput,
  withSource,
} from "../options.ts";
import { pathLines, riskLines } from "../output/audit.ts";
import { checkLines, VIOLATIONS_SHOWN } from "../output/checks.ts";
import { conclude, reportNotes, reportProblems, together } from "../output/problems.ts";
import { type Line, print, printJson, printText, table, tone, warn } from "../output/terminal.ts";
import { readPolicies } from "../policy.ts";
import { comparisonOf, type SideOptions, withSides } from "../sides.ts";
import { refuseSecondStdin } from "../source.ts";
import { baseUrlOption } from "./link.ts";

const FAILURES = ["gain", "loss", "risk", "break", "never"] as const;
type Failure = (typeof FAILURES)[number];

type Options = CommonOptions<"markdown"> &
  SideOptions & {
    readonly failOn?: Failure[];
    readonly auditLog?: string[];
    readonly baseUrl: string;
    readonly link: boolean;
  };

const BREAKS_SHOWN = 50;

const RISKS_SHOWN = 25;

function ruleLines({ gained, lost }: { gained: readonly PolicyRule[]; lost: readonly PolicyRule[] }): Line[] {
  return [
    ...gained.map((rule) => tone("green", `  + ${formatRule(rule)}`)),
    ...lost.map((rule) => tone("red", `  - ${formatRule(rule)}`)),
  ];
}

function diffLines({ sentence, items, roles, outcomes, hints }: AnswerOf<"diff-groups">): Line[] {
  return [
    tone("bold", sentence),
    ...hints.map(({ object, message }) => tone("yellow", `${formatRef(object)}: ${message}`)),
    ...outcomes
      .filter(({ reason, outcome }) => reason && outcome !== "refused")
      .map((each) => tone("yellow", `${formatRef(each)} is ${each.outcome}. ${each.reason ?? ""}`)),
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
  const more = Math.max(risks.total, paths.total) > RISKS_SHOWN ? "; -o json lists all" : "";
  return [
    "",
    tone("bold", `${verb} ${count(risks.total, "risk")} and ${count(paths.total, "escalation path")}${more}`),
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

function failures(text: string, earlier: readonly Failure[] = []): Failure[] {
  const named = collectList(text.toLowerCase()).map((word) => FAILURES.find((each) => each === word));
  if (named.includes(undefined)) throw new InvalidArgumentError(`Choose from ${joinWords(FAILURES)}.`);
  return [...earlier, ...(named as Failure[])];
}

async function runDiff(options: Options): Promise<void> {
  const { output, failOn = [], auditLog, namespace } = options;
  if (failOn.includes("break") && !auditLog)
    throw new UserError("--fail-on break needs the requests to replay.", "Add --audit-log FILE.");
  refuseSecondStdin(options.policy, auditLog, options.filename, options.change, options.to);
  const policy = options.policy && (await readPolicies(options.policy));
  const comparison = await comparisonOf(options);
  const { before, after, warnings = [] } = comparison;
  reportNotes(notesOnPatterns([before, after], namespace));
  const replayed =
    auditLog && ask(comparison, "replay", { namespace }, { auditLog: await readLogs(auditLog, new UsageLog(true)) });
  const review = output === "markdown" ? changeReviewOf(comparison, policy, namespace) : undefined;
  const risks =
    review?.risks ?? ask(comparison, "diff-risks", { namespace, limit: output === "json" ? undefined : RISKS_SHOWN });
  const checks =
    review?.checks ??
    (policy && ask(comparison, "diff-checks", { ...policy, each: output === "json" ? undefined : VIOLATIONS_SHOWN }));
  const overview = ask(comparison, "diff", { namespace, limit: 0 });
  const read = together([overview, risks, ...(checks ? [checks] : [])]);
  const whole = { ...read, partial: read.partial || Boolean(replayed?.doubts.length) };

  if (output === "json") {
    const ofChecks = checks && { checks: checks.checks, violations: checks.items, problems: checks.problems };
    const ofLog = replayed && {
      breaks: replayed.breaks,
      replayed: replayed.replayed,
      unexplained: replayed.unexplained,
    };
    await printJson({ ...ask(comparison, "diff", { namespace }), ...risks, ...ofChecks, ...ofLog, ...whole });
  } else if (review) {
    const link = options.link
      ? (await import("@rolegraph/links")).linkToChange(comparison, review, options.baseUrl, policy?.policy)
      : undefined;
    printText(diffComment({ ...review, replay: replayed, warnings, link }));
  } else {
    print([
      ...(checks ? brokenCheckLines(checks) : []),
      ...(replayed ? replayLines(replayed, overview.unread) : []),
      ...diffLines(ask(comparison, "diff-groups", { namespace })),
      ...riskChangeLines("Opens", risks.opened),
      ...riskChangeLines("Closes", risks.closed),
    ]);
  }

  reportProblems(checks?.problems ?? []);
  warn([...warnings, ...(replayed?.doubts ?? [])].map((text) => `warning: ${text}`));
  const found = {
    gain: overview.gainers > 0,
    loss: overview.losers > 0,
    risk: risks.opened.risks.total + risks.opened.paths.total > 0,
    break: Boolean(replayed?.breaks.length),
    never: false,
  };
  const isGate = !failOn.includes("never") && (failOn.length > 0 || checks !== undefined);
  const fails = isGate && (failOn.some((each) => found[each]) || Boolean(checks?.total));
  // A gate must not pass what it could not see, and an invalid object may do harm once it is mended.
  const isInDoubt =
    (isGate && (hidingGaps(read.unread).length > 0 || after.policy.snapshot.problems.some(dropsInput))) ||
    Boolean(replayed?.doubts.length) ||
    (checks && hasPolicyError(checks));
  conclude(read, fails ? EXIT.no : isInDoubt ? EXIT.unanswered : undefined);
}

export function diffCommand(): Command {
  const command = withSides(
    new FleetCommand("diff").description("show who gains and loses what by a change, or between two states"),
  )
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
  withSource(withOutput(withNamespacePatterns(command), "markdown"));
  return withExamples(
    command,
    "diff --change new-role.yaml",
    "diff --delete clusterrole/deployer --audit-log audit.log",
    "diff --since origin/main -f deploy/ --policy rbac-policy.yaml -o markdown",
    "diff -f deploy/ --defaults 1.33 --to-defaults 1.34",
    "diff --context staging --to-context production",
  ).action(runDiff);
}
