import { WriteLog } from "@rolegraph/audit";
import { HistoryReader, stateAt } from "@rolegraph/history";
import { historyFilters } from "@rolegraph/questions";
import { count, describeRule, joinWords, noneRead, Policy, UserError } from "@rolegraph/rbac";
import { describeHistoryCause, describeHistoryMembers, historyTable, longestGaps } from "@rolegraph/reports";
import { buildState, type Coverage, type HistoryEvent, type HistoryItem } from "@rolegraph/sources";
import { streamLogs } from "../audit-logs.ts";
import { printTable } from "../output/export.ts";
import { type Completeness, conclude } from "../output/problems.ts";
import { type Line, print, printJson, tone, warn } from "../output/terminal.ts";
import { recordedContextOf, withHistory } from "../past.ts";
import { loadQuietly } from "../source.ts";
import type { HistoryOptions } from "./history.ts";

const RULES_SHOWN = 6;
const GAPS_SHOWN = 3;

async function readWrites(files: readonly string[]): Promise<WriteLog> {
  const log = new WriteLog();
  await streamLogs(files, log);
  if (log.events === 0)
    throw new UserError(
      `No audit event could be read from ${joinWords(files, 3)}.`,
      "Give the API server's audit log, or an export of it.",
    );
  warn(log.problems.map((problem) => `warning: ${problem}`));
  return log;
}

function eventLines(event: HistoryEvent): Line[] {
  const { time, after, side, rules } = event;
  const [sign, colour] = side === "gained" ? (["+", "green"] as const) : (["-", "red"] as const);
  return [
    [
      tone("dim", `${time}  `),
      tone("bold", describeHistoryCause(event)),
      tone("yellow", after === undefined ? "" : `  (some time after ${after})`),
    ],
    `  ${describeHistoryMembers(event)}`,
    ...rules.slice(0, RULES_SHOWN).map((rule) => tone(colour, `  ${sign} ${describeRule(rule, 8)}`)),
    ...(rules.length > RULES_SHOWN ? [tone("dim", `    and ${count(rules.length - RULES_SHOWN, "more rule")}`)] : []),
  ];
}

function coverageLines({ from, to, gaps, gapCount, restarts }: Coverage): Line[] {
  const longest = longestGaps(gaps, GAPS_SHOWN);
  return [
    tone("dim", `Recorded from ${from} to ${to}.`),
    ...restarts.map((time) =>
      tone("yellow", `From ${time} on, the context pointed to another cluster. Nothing is compared across that time.`),
    ),
    ...(gapCount > 0
      ? [
          tone(
            "yellow",
            `Nothing was recorded in ${count(gapCount, "gap")}. What came and went within one is not here.${gapCount > GAPS_SHOWN ? " The longest:" : ""}`,
          ),
        ]
      : []),
    ...longest.map((gap) => tone("yellow", `  ${gap.from} to ${gap.to}`)),
  ];
}

async function demoFolder(): Promise<string | undefined> {
  const { state } = await loadQuietly({ demo: true, method: "apply" }, "all");
  return (await import("../demo-history.ts")).recordDemoPast(state);
}

export async function printHistory(
  verb: string | undefined,
  resource: string | undefined,
  options: HistoryOptions,
): Promise<void> {
  const { as: user, asGroup: group, namespace, subresource, since, until, auditLog, output } = options;
  if (verb !== undefined && resource === undefined)
    throw new UserError(
      "A request has a verb and a resource.",
      "For example: rolegraph history get secrets --data-dir FOLDER",
    );
  const writes = auditLog && (await readWrites(auditLog));
  await withHistory(options.demo ? await demoFolder() : options.dataDir, async (database) => {
    const context = await recordedContextOf(database, options);
    const latest = async (): Promise<Policy> =>
      (await buildState({ base: stateAt(database, context, Infinity).file })).policy;
    const reader = new HistoryReader(database, {
      context,
      writes,
      ...(await historyFilters({ user, group, namespace, verb, resource, subresource, since, until }, latest)),
    });
    const completeness = (): Completeness => ({ partial: reader.unread.length > 0, unread: reader.unread });
    if (output === "table") {
      const isFiltered = (user ?? group ?? namespace ?? verb) !== undefined;
      let events = 0;
      for await (const event of reader.events()) {
        events++;
        print(eventLines(event));
      }
      print([
        events > 0
          ? ""
          : noneRead(
              isFiltered ? "No change matches the filter." : "Nobody gained or lost anything.",
              "change",
              reader.unread,
            ),
        ...coverageLines(reader.coverage()),
      ]);
    } else {
      const items: HistoryItem[] = [];
      for await (const item of reader.items()) items.push(item);
      const answer = { ...reader.coverage(), ...completeness(), items };
      await (output === "json" ? printJson(answer) : printTable(output, historyTable(answer)));
    }
    conclude(completeness());
  });
}
