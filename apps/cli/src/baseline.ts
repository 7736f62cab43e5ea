/** The results that a team has accepted, so that only new ones fail. A released version of it must stay readable. */
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { decodeText, dig } from "@rolegraph/manifests";
import { count, unique, UserError } from "@rolegraph/rbac";
import type { Command } from "commander";
import { codeOf } from "./failure.ts";
import { unreadable } from "./files.ts";
import { toJson, warn } from "./output/terminal.ts";

const FORMAT = "rolegraph-baseline";
const VERSION = 1;

/** One file serves both commands. */
type Section = "risks" | "escalations";

export interface BaselineOptions {
  readonly baseline?: string;
  readonly writeBaseline?: string;
}

export function withBaseline(command: Command): Command {
  return command
    .option("--baseline <file>", "leave out the results that this file accepts")
    .option("--write-baseline <file>", "accept all present results in this file");
}

function parse(file: string): Record<Section, string[]> {
  let value: unknown;
  try {
    value = JSON.parse(decodeText(readFileSync(file)));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw unreadable(file, error);
  }
  if (dig(value, "format") !== FORMAT)
    throw new UserError(`${file} is not a Rolegraph baseline.`, "Make one with --write-baseline and a new file name.");
  if (dig(value, "version") !== VERSION) throw new UserError(`A newer Rolegraph wrote ${file}.`, "Upgrade Rolegraph.");
  const section = (name: Section): string[] => [dig(value, name)].flat().filter((each) => typeof each === "string");
  return { risks: section("risks"), escalations: section("escalations") };
}

export function acceptedIn({ baseline }: BaselineOptions, section: Section): string[] | undefined {
  return baseline === undefined ? undefined : parse(baseline)[section];
}

export function writeBaseline(file: string, section: Section, fingerprints: readonly string[]): void {
  const accepted = unique(fingerprints).sort();
  const text = `${toJson({ format: FORMAT, version: VERSION, ...(existsSync(file) ? parse(file) : {}), [section]: accepted }, 2)}\n`;
  try {
    writeFileSync(`${file}.${process.pid}`, text);
    renameSync(`${file}.${process.pid}`, file);
  } catch (error) {
    throw new UserError(`Cannot write ${file} (${codeOf(error) ?? "unknown error"}).`, "Check the path.");
  }
  warn([`${file} now accepts ${count(accepted.length, "result")} of ${section}.`]);
}
