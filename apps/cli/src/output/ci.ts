/** Results for machines in CI: SARIF, GitHub's workflow commands, and the exit status. */
import path from "node:path";
import { pathToFileURL } from "node:url";
import { SEVERITIES, type Severity } from "@rolegraph/rbac";
import { toGithubAnnotations, toSarif, type CiReport } from "@rolegraph/reports";
import { Option, type Command } from "commander";
import manifest from "../../../../package.json" with { type: "json" };
import { EXIT } from "../failure.ts";
import { print, toJson, write } from "./terminal.ts";

export interface GateOptions {
  readonly failOn: Severity | "never";
}

export function withGate(command: Command, byDefault: GateOptions["failOn"]): Command {
  const option = new Option("--fail-on <severity>", "exit with 1 for a result of this severity or above");
  return command.addOption(option.choices([...SEVERITIES, "never"]).default(byDefault));
}

/** A gate must not pass what it could not see, so `incomplete` without a failing result is "could not answer". */
export function gate(
  results: readonly { readonly severity: Severity }[],
  { failOn }: GateOptions,
  incomplete: boolean,
): void {
  const fails =
    failOn !== "never" && results.some(({ severity }) => SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(failOn));
  process.exitCode = fails ? EXIT.no : incomplete ? EXIT.unanswered : EXIT.ok;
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
