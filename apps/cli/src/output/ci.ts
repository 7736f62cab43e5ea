/** Results for machines in CI: SARIF, GitHub's workflow commands, and the exit status. */
import path from "node:path";
import { pathToFileURL } from "node:url";
import { SEVERITIES, type Severity } from "@rolegraph/rbac";
import { toGithubAnnotations, toSarif, type CiReport } from "@rolegraph/reports";
import { Option, type Command } from "commander";
import { EXIT } from "../failure.ts";
import { conclude, type Completeness } from "./problems.ts";
import { print, toJson, write } from "./terminal.ts";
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

function uriOf(file: string): string {
  const relative = path.relative(process.cwd(), file);
  return relative.startsWith("..")
    ? pathToFileURL(file).href
    : relative.split(path.sep).map(encodeURIComponent).join("/");
}

export async function printCi(format: "sarif" | "github", report: CiReport): Promise<void> {
  if (format === "github") print(toGithubAnnotations(report));
  else await write(`${toJson(toSarif(report, manifest.version, uriOf), 2)}\n`);
}
