import { RISK_RULES } from "@rolegraph/audit";
import { dropsInput } from "@rolegraph/manifests";
import { ask } from "@rolegraph/questions";
import { count, formatRef, keyOf, partialWarning, SEVERITIES, type Severity } from "@rolegraph/rbac";
import type { State } from "@rolegraph/sources";
import { Command } from "commander";
import { baselineIn, type BaselineOptions, withBaseline, writeBaseline } from "../baseline.ts";
import { EXIT } from "../failure.ts";
import { collectList, type CommonOptions, withExamples, withIdentity, withOutput, withSource } from "../options.ts";
import { leftOutLine, riskLines, totalsLine } from "../output/audit.ts";
import { gate, type GateOptions, printCi, withGate } from "../output/ci.ts";
import { type Completeness, conclude } from "../output/problems.ts";
import { print, printJson } from "../output/terminal.ts";
import { load } from "../source.ts";

export type AuditOptions = CommonOptions<"sarif" | "github"> &
  GateOptions &
  BaselineOptions & { readonly builtIn?: boolean };

export function withAudit(command: Command): Command {
  command.option("--built-in", "also show what Kubernetes' own bindings give");
  return withSource(withOutput(withBaseline(withGate(withIdentity(command), "never")), "sarif", "github"));
}

/** With --fail-on, an invalid object keeps the gate from passing too: once mended, the object may open a risk. */
export function auditGate(
  results: readonly { severity: Severity }[],
  options: GateOptions,
  answer: Completeness,
  { policy }: State,
): void {
  gate(results, options, answer);
  if (options.failOn !== "never" && policy.snapshot.problems.some(dropsInput)) process.exitCode ||= EXIT.unanswered;
}

export function risksCommand(): Command {
  const command = new Command("risks")
    .description("list dangerous access, the furthest-reaching first")
    .option("--ignore <rules>", "leave out these rules (with commas, or repeated)", collectList);
  withExamples(
    withAudit(command),
    "risks",
    "risks -f deploy/ --write-baseline accepted.json",
    "risks -f deploy/ --baseline accepted.json --fail-on warning -o sarif",
  );
  return command.action(async (options: AuditOptions & { readonly ignore?: string[] }) => {
    const { as: user, asGroup: group, builtIn, ignore, output } = options;
    const baseline = baselineIn(options, "risks");
    const { state } = await load(options, "all");
    const asked = { user, group, builtIn, ignore, baseline, fingerprints: options.writeBaseline !== undefined };
    const answer = ask(state, "risks", asked);
    if (options.writeBaseline !== undefined) {
      conclude(answer);
      return writeBaseline(options.writeBaseline, "risks", answer.entries);
    }
    const { items, counts } = answer;
    auditGate(items, options, answer, state);

    if (output === "json") return printJson(answer);
    if (output === "table") {
      return print([
        ...items.flatMap(riskLines),
        totalsLine(
          SEVERITIES.map((each) => count(counts[each], each)),
          "risk",
          answer,
        ),
        leftOutLine(answer, builtIn),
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
