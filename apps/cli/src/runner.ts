/** Runs a command, for one source or for each of a fleet. Only this prints results and gives the exit status. */
import { existsSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import type { PipedTexts, Repositories } from "@rolegraph/inputs";
import { earnedVerdict, EXIT_STATUS, type GateVerdict, readerRoleYaml, worstVerdict } from "@rolegraph/questions";
import { count, joinWords, UserError } from "@rolegraph/rbac";
import {
  gapLines,
  joinNotes,
  joinOutputs,
  type Line,
  type Output,
  outputOf,
  textOf,
  tone,
  warningLine,
} from "@rolegraph/reports";
import type { FleetPart } from "@rolegraph/runtime";
import manifest from "../../../package.json" with { type: "json" };
import type { CommandDefinition } from "./command.ts";
import { clustersOf, fleetOf, isFleet, isJoinable, refuseUnfit } from "./fleet.ts";
import type { CommonOptions } from "./options.ts";
import { Run } from "./run.ts";
import { paintFor, Terminal } from "./terminal.ts";

/** GitHub's limits for one run. */
const SARIF_RESULTS = { shown: 5000, taken: 25_000 };

type Options = CommonOptions<string>;

interface Finished {
  readonly output: Output;
  readonly verdict: GateVerdict;
  readonly isGate?: boolean;
  readonly gapLines: readonly Line[];
}

async function finish(
  definition: CommandDefinition,
  run: Run,
  options: Options,
  args: readonly string[],
): Promise<Finished> {
  const {
    answer = { partial: false, unread: [] },
    verdict,
    namesGaps,
    isGate,
    ...views
  } = await definition.run(run, options, args);
  const { items } = answer;
  return {
    output: outputOf({ json: items && (() => ({ ...answer, items })), ...views }, options.output),
    verdict: verdict ?? earnedVerdict("pass", answer.unread),
    isGate,
    gapLines: gapLines(answer, run.fleet ? undefined : readerRoleYaml(answer.unread), namesGaps),
  };
}

async function overContexts(
  definition: CommandDefinition,
  terminal: Terminal,
  options: Options,
  args: readonly string[],
  repository?: { readonly clusters: readonly string[]; readonly repositories: Repositories },
): Promise<Finished> {
  const { FLEET_TIMEOUT_SECONDS, joinAnswers, overFleet } = await import("@rolegraph/runtime/fleet");
  refuseUnfit(options, definition.oneSource);
  const { concurrency, timeout = FLEET_TIMEOUT_SECONDS, output: format } = options;
  const [members, piped] = [await fleetOf(options, definition.fleet, repository?.clusters), new Map() as PipedTexts];
  const work = async (context: string): Promise<Finished> => {
    const run = new Run(terminal, { context, piped }, repository?.repositories);
    const own = await finish(definition, run, { ...options, timeout, ...members.get(context) }, args);
    const { json, lines } = own.output;
    const output = {
      ...own.output,
      json: json && { ...json, offset: undefined, items: [...json.items] },
      lines: lines && [...lines],
    };
    // A copy keeps no part of its cluster in memory.
    return JSON.parse(JSON.stringify({ ...own, output, gapLines: [...run.warnings, ...own.gapLines] })) as Finished;
  };
  const onProgress = (done: number, running: readonly string[]): void =>
    terminal.showProgress(`${done} of ${count(members.size, "context")} done. Reading ${joinWords(running, 3)}`);
  const { answers, unreachable } = await overFleet([...members.keys()], work, { concurrency, onProgress });
  terminal.showProgress("");
  const [first] = unreachable;
  // A fault of the question, not of any cluster.
  if (
    first &&
    answers.length === 0 &&
    members.size > 1 &&
    unreachable.every(({ cause }) => cause === first.cause) &&
    !/https?:/.test(first.cause)
  )
    throw new UserError(first.cause, first.hint);
  const each = <Part>(part: (finished: Finished) => Part): (readonly [string, Part])[] =>
    answers.map(([context, finished]) => [context, part(finished)]);
  const verdicts = answers.every(([, { isGate }]) => isGate) ? new Map(each(({ verdict }) => verdict)) : undefined;
  return {
    output:
      format === "json"
        ? { json: joinAnswers({ answers: each(({ output }) => output.json as FleetPart), unreachable }) }
        : joinOutputs({ answers: each(({ output }) => output), unreachable, verdicts }, format),
    verdict: worstVerdict([...answers.map(([, { verdict }]) => verdict), first ? "unknown" : "pass"]),
    gapLines: [
      ...joinNotes(each((finished) => finished.gapLines)),
      ...unreachable.map(({ context, cause, hint }) => warningLine(`${context}: ${cause} ${hint}`)),
      ...(first
        ? [
            tone(
              "yellow",
              `This answer is partial. ${unreachable.length} of ${count(members.size, "context")} gave none.`,
            ),
          ]
        : []),
    ],
  };
}

async function overSource(
  definition: CommandDefinition,
  terminal: Terminal,
  options: Options,
  args: readonly string[],
): Promise<Finished> {
  const run = new Run(terminal);
  if (definition.fleet === "own") return finish(definition, run, options, args);
  const clusters = definition.fleet ? [] : await clustersOf(run, options, definition.source?.bind(definition, options));
  const repository = clusters.length > 0 ? { clusters, repositories: run.repositories } : undefined;
  if (isFleet(options)) return overContexts(definition, terminal, options, args, repository);
  if (clusters.length > 1 && options.context === undefined) {
    if (isJoinable(options, definition.oneSource) && !definition.isOneDocument?.(options))
      return overContexts(definition, terminal, options, args, repository);
    run.note([
      `This is about the clusters ${joinWords(clusters, 5)} together, as if they were one. --context picks one of them.`,
    ]);
  }
  return finish(definition, run, options, args);
}

/** GitHub takes a path to start at the repository's root, wherever the command ran. */
function repositoryAround(folder: string): string | undefined {
  if (existsSync(path.join(folder, ".git"))) return folder;
  return path.dirname(folder) === folder ? undefined : repositoryAround(path.dirname(folder));
}

function uriOf(file: string): string | undefined {
  if (file === "stdin" || !existsSync(file) || /^\/(?:dev|proc)\//.test(file)) return undefined;
  const relative = path.relative(repositoryAround(process.cwd()) ?? process.cwd(), file);
  return relative.startsWith("..")
    ? pathToFileURL(file).href
    : relative.split(path.sep).map(encodeURIComponent).join("/");
}

export async function runCommand(
  definition: CommandDefinition,
  terminal: Terminal,
  options: Options,
  args: readonly string[],
): Promise<number> {
  const { output, verdict, gapLines: warnings } = await overSource(definition, terminal, options, args);
  const paint = paintFor(terminal.streams.stdout);
  await terminal.writeAll(textOf(output, options.output, { paint, version: manifest.version, uriOf }));
  terminal.warn(warnings);
  if (options.output === "sarif" && (output.ci?.results.length ?? 0) > SARIF_RESULTS.shown)
    terminal.warn([
      warningLine(
        `GitHub shows only the worst ${count(SARIF_RESULTS.shown, "result")}, and refuses more than ${count(SARIF_RESULTS.taken, "result")}. Leave some out with --ignore, --target or a baseline.`,
      ),
    ]);
  return EXIT_STATUS[verdict];
}
