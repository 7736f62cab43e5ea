import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { numbers } from "./generate.ts";

export const BIN = fileURLToPath(new URL("../apps/cli/dist/rolegraph.js", import.meta.url));
const FOLDER = mkdtempSync(path.join(tmpdir(), "rolegraph-bench-"));
const servers: ChildProcess[] = [];
process.once("exit", () => {
  for (const server of servers) server.kill();
  rmSync(FOLDER, { recursive: true, force: true });
});

/** These add a fixed cost to every start of Node, which would flatter the ratios. */
const ENV = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, NODE_OPTIONS: undefined, XDG_CONFIG_HOME: FOLDER };

export interface Cost {
  readonly ms: number;
  /** Peak resident memory. NaN outside Linux. */
  readonly mib: number;
}

export function save(name: string, text: string): string {
  writeFileSync(path.join(FOLDER, name), text);
  return path.join(FOLDER, name);
}

export function listOf(items: readonly object[]): string {
  return JSON.stringify({ apiVersion: "v1", kind: "List", items });
}

export function memoryOf(pid: number | undefined, field: "VmHWM" | "VmRSS"): number {
  try {
    return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid ?? 0}/status`, "utf8"))?.[1]) / 1024;
  } catch {
    return NaN;
  }
}

export function quantile(values: readonly number[], part: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * part))] ?? NaN;
}

async function runOnce([program = "", ...args]: readonly string[]): Promise<Cost> {
  const started = performance.now();
  const child = spawn(program, args, { stdio: ["ignore", "ignore", "pipe"], env: ENV });
  let [mib, errors] = [NaN, ""];
  child.stderr.on("data", (chunk: Buffer) => (errors += chunk.toString()));
  const timer = setInterval(() => (mib = memoryOf(child.pid, "VmHWM") || mib), 20);
  const [status] = (await once(child, "exit")) as [number | null];
  clearInterval(timer);
  // Status 2 without an error is the verdict "unknown".
  if (status !== 0 && (status === null || status > 2 || /\berror\b/.test(errors)))
    throw new Error(`${args.join(" ")} failed: ${errors}`);
  return { ms: performance.now() - started, mib };
}

/**
 * The median cost of each command. They take turns, so that a busy moment hits all alike, and in changing order, or the
 * API server's garbage collection falls into step with one of them.
 */
export async function race<Name extends string>(
  commands: Record<Name, readonly string[]>,
  rounds = 5,
): Promise<Record<Name, Cost>> {
  const entries = Object.entries<readonly string[]>(commands).map(([name, command]) => ({
    name,
    command,
    costs: [] as Cost[],
  }));
  const next = numbers();
  for (let round = 0; round < rounds; round++) {
    const first = next(entries.length);
    for (const { command, costs } of [...entries.slice(first), ...entries.slice(0, first)])
      costs.push(await runOnce(command));
  }
  const median = (costs: Cost[], field: keyof Cost): number =>
    quantile(
      costs.map((cost) => cost[field]),
      0.5,
    );
  return Object.fromEntries(
    entries.map(({ name, costs }) => [name, { ms: median(costs, "ms"), mib: median(costs, "mib") }]),
  ) as Record<Name, Cost>;
}

export const rolegraph = (args: string): string[] => [process.execPath, BIN, ...args.split(" ")];
export const node = (script: string): string[] => [process.execPath, "-e", script];

export async function serve(args: string): Promise<{ url: string; pid?: number; stop(): void }> {
  const child = spawn(process.execPath, [BIN, "--no-open", "--no-token", "--port", "0", ...args.split(" ")], {
    stdio: ["ignore", "pipe", "inherit"],
    env: ENV,
  });
  servers.push(child);
  const [line] = (await once(createInterface(child.stdout), "line")) as [string];
  return { url: /http\S+/.exec(line)?.[0] ?? "", pid: child.pid, stop: () => void child.kill() };
}

function figure(value: number): string {
  return value.toLocaleString("en", { maximumSignificantDigits: 3 });
}

/** Prints one row of the table of results. */
export function report(
  work: string,
  ours: number,
  unit: string,
  goal: { atMost?: number; atLeast?: number; baseline?: number; of?: string } = {},
): void {
  const { atMost = Infinity, atLeast = 0, baseline, of = "" } = goal;
  const [judged, suffix] = baseline === undefined ? [ours, ` ${unit}`] : [ours / baseline, "×"];
  const target =
    atMost < Infinity ? `≤ ${figure(atMost)}${suffix}` : atLeast > 0 ? `≥ ${figure(atLeast)}${suffix}` : "";
  const verdict = target === "" ? "" : judged <= atMost && judged >= atLeast ? "met" : "**missed**";
  const against = baseline === undefined ? ["", ""] : [`${of}: ${figure(baseline)} ${unit}`, `${figure(judged)}×`];
  console.log(`| ${[work, `${figure(ours)} ${unit}`, ...against, target, verdict].join(" | ")} |`);
}
