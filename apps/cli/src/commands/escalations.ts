import { ADMIN, fingerprintOfPath, TARGETS } from "@rolegraph/audit";
import { ask, notesOnPatterns } from "@rolegraph/questions";
import { capitalized, count, formatRef, partialWarning } from "@rolegraph/rbac";
import { throughAdmin } from "@rolegraph/reports";
import { Command, Option } from "commander";
import { baselineIn, editBaseline, editsBaseline } from "../baseline.ts";
import { FleetCommand } from "../fleet/command.ts";
import { withExamples } from "../options.ts";
import { chokePointLines, leftOutLines, pathLines, totalsLine } from "../output/audit.ts";
import { printCi } from "../output/ci.ts";
import { conclude, reportNotes, SEVERITY_TONES } from "../output/problems.ts";
import { print, printJson, tone } from "../output/terminal.ts";
import { load } from "../source.ts";
import { auditGate, type AuditOptions, withAudit } from "./risks.ts";

/** A table is printed this many paths at a time, so that a large cluster's proofs are not all held at once. */
const PAGE = 1000;

/** Beyond this many paths, the table has the first few of each target. */
const PATHS_IN_FULL = 25;
const PATHS_OF_OTHERS = 3;

export function escalationsCommand(): Command {
  const command = new FleetCommand("escalations")
    .description("find the shortest chain from each subject to cluster-admin and other targets")
    .addOption(new Option("--target <name>", "only the paths to this target").choices(Object.keys(TARGETS)));
  withExamples(
    withAudit(command),
    "escalations --target cluster-admin",
    "escalations --as-group developers",
    "escalations -f deploy/ --baseline accepted.json --fail-on error",
  );
  return command.action(async (options: AuditOptions & { readonly target?: string }) => {
    const { as: user, asGroup: group, builtIn, target, namespace, output } = options;
    const baseline = baselineIn(options, "escalations");
    const { state } = await load(options, "all");
    reportNotes(notesOnPatterns([state], namespace));
    const asked = { user, group, builtIn, target, namespace, baseline };
    if (editsBaseline(options)) {
      const whole = ask(state, "escalations", { ...asked, limit: 0, entries: true });
      conclude(whole);
      return editBaseline(options, "escalations", whole, namespace !== undefined);
    }
    const isSummed = output === "table" && (user ?? group) === undefined;
    const answer = ask(state, "escalations", {
      ...asked,
      limit: isSummed ? PATHS_IN_FULL : output === "table" || output === "wide" ? PAGE : undefined,
    });
    const { items, total, targets } = answer;
    const reached = Object.entries(TARGETS).filter(
      ([name]) => name === (target ?? name) && targets.some((each) => each.name === name),
    );
    auditGate(
      reached.map(([, each]) => each),
      options,
      answer,
      state,
    );

    if (output === "json") return printJson(answer);
    if (isSummed && total > PATHS_IN_FULL) {
      for (const [name, { title, severity }] of reached) {
        const first = ask(state, "escalations", {
          ...asked,
          target: name,
          chokePoints: false,
          limit: name === (target ?? ADMIN) ? PATHS_IN_FULL : PATHS_OF_OTHERS,
        });
        const more =
          first.total > first.items.length
            ? [tone("dim", `and ${first.total - first.items.length} more; -o wide lists all`)]
            : [];
        print([
          [tone(SEVERITY_TONES[severity], title), tone("dim", `: ${count(first.total, "subject")}`)],
          ...first.items.flatMap(pathLines),
          ...more,
          "",
        ]);
      }
    } else if (output === "table" || output === "wide") {
      print(items.flatMap(pathLines));
      for (let offset = PAGE; offset < total; offset += PAGE)
        print(ask(state, "escalations", { ...asked, offset, limit: PAGE }).items.flatMap(pathLines));
    }
    if (output === "table" || output === "wide") {
      const byAdmin = throughAdmin(target, targets, answer.unread);
      return print([
        ...(total > 0 ? [""] : []),
        totalsLine(
          targets
            .filter(({ name }) => name === (target ?? name))
            .map((each) => `${each.count} can ${TARGETS[each.name]?.outcome ?? each.name}`),
          byAdmin ? "direct path" : "path",
          answer,
        ),
        ...(byAdmin ? [tone("yellow", byAdmin)] : []),
        ...chokePointLines(answer, target ?? ADMIN),
        ...leftOutLines(answer, builtIn),
      ]);
    }
    const results = items.map((path) => ({
      rule: path.target,
      severity: path.severity,
      about: formatRef(path.subject),
      message: `${capitalized(path.summary)}: it can ${path.steps.map(({ action }) => action).join(", then ")}.`,
      ...path.steps[0]?.grants[0]?.binding.source,
      fingerprint: fingerprintOfPath(path),
    }));
    await printCi(output, {
      results,
      rules: Object.entries(TARGETS).map(([name, { title, severity, outcome }]) => ({
        name,
        title,
        severity,
        isSecurity: true,
        help: `The subject can ${outcome}, by permissions that lead from one to the next. Taking away any one step closes that path.`,
      })),
      warning: partialWarning(answer),
    });
  });
}
