/** Results for machines in CI: SARIF, GitHub's workflow commands, and the exit status. */
import { EXIT } from "../failure.ts";
import { contextRun } from "../fleet/run.ts";
import { type Completeness, conclude } from "./problems.ts";
import { write } from "./stdout.ts";
import { print, toJson, warn } from "./terminal.ts";
import { existsSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { count, SEVERITIES, type Severity } from "@rolegraph/rbac";
import { type CiReport, toGithubAnnotations, toSarif } from "@rolegraph/reports";
import { type Command, Option } from "commander";
import manifest from "../../../../package.json" with { type: "json" };

export interface GateOptions {
  readonly failOn: Severity | "never";
}

export function withGate(command: Command, byDefault: GateOptions["failOn"]): Command {
  const option = new Option("--fail-on <severity>", "exit with 1 for a result of this severity or above");
  return command.addOption(option.choices([...SEVERITIES, "never"]).default(byDefault));
}

/** Exits with 1 for a failing result. Without one, a gate must not pass what it could not see. */
export function gate(
  results: readonly { readonly severity: Severity }[],
  { failOn }: GateOptions,
  answer: Completeness,
): void {
  const fails =
    failOn !== "never" && results.some(({ severity }) => SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(failOn));
  conclude(answer, fails ? EXIT.no : undefined);
}

/** GitHub's limit for one run. */
const MAX_SARIF_RESULTS = 25_000;

function uriOf(file: string): string | undefined {
  if (file === "stdin" || !existsSync(file) || /^\/(?:dev|proc)\//.test(file)) return undefined;
  const relative = path.relative(process.cwd(), file);
  return relative.startsWith("..")
    ? pathToFileURL(file).href
    : relative.split(path.sep).map(encodeURIComponent).join("/");
}

export async function printCi(format: "sarif" | "github", report: CiReport): Promise<void> {
  const run = contextRun.getStore();
  if (run) return void (run.report = report);
  if (format === "github") return print(toGithubAnnotations(report));
  if (report.results.length > MAX_SARIF_RESULTS)
    warn([
      `warning: GitHub refuses more than ${count(MAX_SARIF_RESULTS, "result")}. Leave some out with --ignore, --target or a baseline.`,
    ]);
  await write(`${toJson(toSarif(report, manifest.version, uriOf), 2)}\n`);
}
