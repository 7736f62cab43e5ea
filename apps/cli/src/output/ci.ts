/** Results for machines in CI: SARIF, GitHub's workflow commands, and the exit status. */
import path from "node:path";
import { pathToFileURL } from "node:url";
import { SEVERITIES, type Severity } from "@rolegraph/rbac";
import { Option, type Command } from "commander";
import manifest from "../../../../package.json" with { type: "json" };
import { EXIT } from "../failure.ts";
import { print, toJson, write } from "./terminal.ts";

export interface CiResult {
  readonly rule: string;
  readonly severity: Severity;
  /** What it is about, such as `ClusterRole edit`. */
  readonly about: string;
  readonly message: string;
  readonly file?: string;
  readonly line?: number;
  readonly fingerprint?: string;
}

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

async function printSarif(
  results: readonly CiResult[],
  rules: ReadonlyMap<string, string>,
  partial: boolean,
): Promise<void> {
  const run = {
    tool: {
      driver: {
        name: "Rolegraph",
        version: manifest.version,
        rules: [...rules].map(([id, text]) => ({ id, shortDescription: { text } })),
      },
    },
    invocations: [{ executionSuccessful: !partial }],
    results: results.map(({ rule, severity, about, message, file, line, fingerprint }) => ({
      ruleId: rule,
      level: severity,
      // Brackets start a link in SARIF's text.
      message: { text: `${about}: ${message}`.replace(/[[\]\\]/g, "\\$&") },
      locations: [
        {
          physicalLocation:
            file === undefined ? undefined : { artifactLocation: { uri: uriOf(file) }, region: { startLine: line } },
          logicalLocations: [{ fullyQualifiedName: about }],
        },
      ],
      partialFingerprints: fingerprint === undefined ? undefined : { "rolegraph/v1": fingerprint },
    })),
  };
  await write(
    `${toJson({ $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] }, 2)}\n`,
  );
}

function printGithub(results: readonly CiResult[]): void {
  print(
    results.map(({ rule, severity, about, message, file, line = 1 }) => {
      const place = file === undefined ? "" : `file=${file.replace(/[%\r\n:,]/g, encodeURIComponent)},line=${line},`;
      const text = `${about}: ${message}`.replace(/[%\r\n]/g, encodeURIComponent);
      return `::${severity === "note" ? "notice" : severity} ${place}title=${rule}::${text}`;
    }),
  );
}

/** `rules` has a description for each rule's name. */
export async function printCi(
  format: "sarif" | "github",
  results: readonly CiResult[],
  rules: ReadonlyMap<string, string>,
  partial: boolean,
): Promise<void> {
  if (format === "sarif") await printSarif(results, rules, partial);
  else printGithub(results);
}
