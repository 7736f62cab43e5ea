/** The time of each test file, from both runners. */
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Reporter as PlaywrightReporter, TestCase, TestResult } from "@playwright/test/reporter";
import type { Reporter as VitestReporter, TestModule } from "vitest/node";

const ROOT = path.join(import.meta.dirname, "..");
const TIMES_FILE = "test-times.tsv";
const TIMES = path.join(ROOT, TIMES_FILE);

const lineOf = (name: string, seconds: number): string => `${seconds.toFixed(2)}\t${name}\n`;

function record(file: string, milliseconds: number): void {
  appendFileSync(TIMES, lineOf(path.relative(ROOT, file), milliseconds / 1000));
}

/** @public A reporter for Vitest and for Playwright, which load it by its path. */
export default class TimesReporter implements VitestReporter, PlaywrightReporter {
  /** Loading counts too, since many files start their servers then. */
  onTestModuleEnd(module: TestModule): void {
    const { environmentSetupDuration, setupDuration, collectDuration, duration } = module.diagnostic();
    record(module.moduleId, environmentSetupDuration + setupDuration + collectDuration + duration);
  }

  onTestEnd({ location }: TestCase, { duration }: TestResult): void {
    record(location.file, duration);
  }
}

export function forgetTimes(): void {
  rmSync(TIMES, { force: true });
}

/** Leaves one line for each file, the slowest first, and prints the first of them. */
export function reportTimes(count: number): void {
  if (!existsSync(TIMES)) return;
  const totals = new Map<string, number>();
  for (const line of readFileSync(TIMES, "utf8").trimEnd().split("\n")) {
    const [seconds = "", name = ""] = line.split("\t");
    totals.set(name, (totals.get(name) ?? 0) + Number(seconds));
  }
  const sorted = [...totals].sort(([, a], [, b]) => b - a);
  writeFileSync(TIMES, sorted.map(([name, seconds]) => lineOf(name, seconds)).join(""));
  printTimes(`The slowest test files (all ${sorted.length} are in ${TIMES_FILE})`, sorted.slice(0, count));
}

export function printTimes(title: string, times: Iterable<readonly [string, number]>): void {
  console.log(`\n${title}:`);
  for (const [name, seconds] of times) console.log(`${seconds.toFixed(1).padStart(7)} s  ${name}`);
}
