import { RISK_RULES } from "@rolegraph/audit";
import { dropsInput } from "@rolegraph/manifests";
import { ask, notesOnPatterns } from "@rolegraph/questions";
import { count, formatRef, keyOf, partialWarning, SEVERITIES, type Severity } from "@rolegraph/rbac";
import type { State } from "@rolegraph/sources";
import { Command } from "commander";
import { baselineIn, type BaselineOptions, editBaseline, editsBaseline, withBaseline } from "../baseline.ts";
import { EXIT } from "../failure.ts";
import { FleetCommand } from "../fleet/command.ts";
import { setStatus, statusSoFar } from "../fleet/run.ts";
import {
  collectList,
  type CommonOptions,
  withExamples,
  withIdentity,
  withNamespacePatterns,
  withOutput,
  withSource,
} from "../options.ts";
import { leftOutLines, onwardLines, riskLines, totalsLine, triageLines } from "../output/audit.ts";
import { gate, type GateOptions, printCi, withGate } from "../output/ci.ts";
import { type Completeness, conclude, reportNotes } from "../output/problems.ts";
import { print, printJson } from "../output/terminal.ts";
import { load } from "../source.ts";

export type AuditOptions = CommonOptions<"wide" | "sarif" | "github"> &
  GateOptions &
  BaselineOptions & { readonly builtIn?: boolean };

/** Up to this many results are each told in full. More are grouped. */
export const TOLD_IN_FULL = 12;
const GROUPS_SHOWN = 60;

export function withAudit(command: Command): Command {
  command.option("--built-in", "also show what Kubernetes' own bindings give");
  return withSource(
    withOutput(
      withBaseline(withGate(withNamespacePatterns(withIdentity(command)), "never")),
      "wide",
      "sarif",
      "github",
    ),
  );
}

/** With --fail-on, an invalid object keeps the gate from passing too: once mended, the object may open a risk. */
export function auditGate(
  results: readonly { severity: Severity }[],
  options: GateOptions,
  answer: Completeness,
  { policy }: State,
): void {
  gate(results, options, answer);
  if (options.failOn !== "never" && policy.snapshot.problems.some(dropsInput))
    setStatus(statusSoFar() || EXIT.unanswered);
}

export function risksCommand(): Command {
  const command = new FleetCommand("risks")
    .description("list dangerous access, the furthest-reaching first")
    .option("--ignore <rules>", "leave out these rules (with commas, or repeated)", collectList);
  withExamples(
    withAudit(command),
    "risks",
    "risks -n 'prod-*' -o wide",
    "risks -f deploy/ --write-baseline accepted.json",
    "risks --baseline accepted.json --accept '* ServiceAccount/vault/vault *' --reason 'Injects Secrets' --owner platform --expires 2030-06-30",
    "risks -f deploy/ --baseline accepted.json --fail-on warning -o sarif",
  );
  return command.action(async (options: AuditOptions & { readonly ignore?: string[] }) => {
    const { as: user, asGroup: group, builtIn, ignore, namespace, output } = options;
    const baseline = baselineIn(options, "risks");
    const { state } = await load(options, "all");
    reportNotes(notesOnPatterns([state], namespace));
    const asked = { user, group, builtIn, ignore, namespace, baseline };
    const isOfOne = (user ?? group) !== undefined;
    // A table of many results is grouped, and describes none of them.
    const limit = output === "table" && !isOfOne ? TOLD_IN_FULL : undefined;
    const answer = ask(state, "risks", { ...asked, limit, entries: editsBaseline(options) });
    if (editsBaseline(options)) {
      conclude(answer);
      return editBaseline(options, "risks", answer, namespace !== undefined);
    }
    const { items, total, counts } = answer;
    auditGate(
      SEVERITIES.flatMap((severity) => (counts[severity] > 0 ? { severity } : [])),
      options,
      answer,
      state,
    );
    if (output === "json") return printJson(answer);
    if (output === "table" || output === "wide") {
      const isGrouped = total > items.length;
      return print([
        ...(isGrouped
          ? triageLines(
              ask(state, "triage", {
                builtIn,
                ignore,
                namespace,
                baseline,
                risksOnly: true,
                subjects: 5,
                limit: GROUPS_SHOWN,
              }),
            )
          : items.flatMap(riskLines)),
        ...(isOfOne
          ? onwardLines(ask(state, "escalations", { user, group, builtIn, namespace, baseline, chokePoints: false }))
          : []),
        totalsLine(
          SEVERITIES.map((each) => count(counts[each], each)),
          "risk",
          answer,
        ),
        ...leftOutLines(answer, builtIn),
      ]);
    }
    const results = items.map(({ rule, severity, subject, title, message, repair, cause }) => ({
      rule,
      severity,
      about: formatRef(subject),
      message: `${title}. ${message} ${repair}`,
      ...cause.source,
      fingerprint: `${rule} ${keyOf(cause)} ${keyOf(subject)}`,
    }));
    await printCi(output, {
      results,
      rules: RISK_RULES.map(({ name, title, severity, why, narrower = "" }) => ({
        name,
        title,
        severity,
        help: `${why} ${narrower}`.trim(),
        isSecurity: true,
      })),
      warning: partialWarning(answer),
    });
  });
}
