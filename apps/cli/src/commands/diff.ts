import { ask, requireComparison, type AnswerOf } from "@rolegraph/questions";
import { count, formatRef, formatRoute, formatRule, type PolicyRule } from "@rolegraph/rbac";
import { diffComment } from "@rolegraph/reports";
import type { Comparison } from "@rolegraph/sources";
import { Command, Option } from "commander";
import { collect, withExamples, withOutput, withSource, type CommonOptions } from "../options.ts";
import { pathLines, riskLines } from "../output/audit.ts";
import { conclude, together } from "../output/problems.ts";
import { print, printJson, tone, type Line } from "../output/terminal.ts";
import { load } from "../source.ts";

type Options = CommonOptions<"markdown"> & { readonly to?: string[]; readonly toContext?: string };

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
        ...[...gainedBy, ...lostBy].map((route) => tone("dim", `    ${formatRoute(route)}`)),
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

async function comparisonOf(options: Options): Promise<Comparison> {
  const { state, comparison } = await load(options, "all");
  if (!options.to && options.toContext === undefined) return requireComparison(comparison);
  const { to: filename, toContext } = options;
  // Manifests on the other side lie over the same base, or the base itself would show as a difference.
  const [base, context] = filename
    ? [options.base, options.base === "cluster" ? options.context : undefined]
    : [undefined, toContext];
  const other = await load({ ...options, demo: false, filename, base, context }, "all");
  return { before: state, after: other.state };
}

export function diffCommand(): Command {
  const command = new Command("diff")
    .description("show who gains and loses what by a change, or between two states")
    .addOption(
      new Option("--to <path>", "compare with these manifests or this snapshot as a whole (repeatable)")
        .argParser(collect)
        .conflicts(["change", "delete"]),
    )
    .addOption(new Option("--to-context <name>", "compare with another context").conflicts(["change", "delete", "to"]));
  withSource(withOutput(command, "markdown"));
  withExamples(
    command,
    "diff --change new-role.yaml",
    "diff --delete clusterrole/deployer",
    "diff -f old/ --to new/ -o markdown",
    "diff --context staging --to-context production",
  );
  return command.action(async (options: Options) => {
    const comparison = await comparisonOf(options);
    const risks = ask(comparison, "diff-risks", { limit: options.output === "json" ? undefined : RISKS_SHOWN });
    const whole = together([ask(comparison, "diff", { limit: 0 }), risks]);
    if (options.output === "json") await printJson({ ...ask(comparison, "diff", {}), ...risks, ...whole });
    else {
      const answer = ask(comparison, "diff-groups", {});
      print(
        options.output === "markdown"
          ? diffComment(answer, risks).trimEnd().split("\n")
          : [
              ...diffLines(answer),
              ...riskChangeLines("Opens", risks.opened),
              ...riskChangeLines("Closes", risks.closed),
            ],
      );
    }
    conclude(whole);
  });
}
