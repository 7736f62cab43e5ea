import { UsageLog } from "@rolegraph/audit";
import { historyOf } from "@rolegraph/history";
import { ask } from "@rolegraph/questions";
import { count, describeRule, noneRead, UserError } from "@rolegraph/rbac";
import { describeHistoryCause, describeHistoryMembers, historyTable, longestGaps } from "@rolegraph/reports";
import type { Coverage, HistoryEvent } from "@rolegraph/sources";
import { readLogs } from "../audit-logs.ts";
import { printTable } from "../output/export.ts";
import { conclude } from "../output/problems.ts";
import { type Line, print, printJson, tone } from "../output/terminal.ts";
import { recordedContextOf, withHistory } from "../past.ts";
import { loadQuietly } from "../source.ts";
import type { HistoryOptions } from "./history.ts";

const RULES_SHOWN = 6;
const GAPS_SHOWN = 3;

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
  const log = auditLog && (await readLogs(auditLog, new UsageLog(true)));
  await withHistory(options.demo ? await demoFolder() : options.dataDir, async (database) => {
    const inputs = { auditLog: log, history: await historyOf(database, await recordedContextOf(database, options)) };
    const params = { user, group, namespace, verb, resource, subresource, since, until };
    if (output !== "table") {
      const answer = ask(undefined, "history", params, inputs);
      await (output === "json" ? printJson(answer) : printTable(output, historyTable(answer)));
      return conclude(answer);
    }
    const answer = ask(undefined, "timeline", params, inputs);
    const isFiltered = (user ?? group ?? namespace ?? verb) !== undefined;
    const none = isFiltered ? "No change matches the filter." : "Nobody gained or lost anything.";
    print([
      ...answer.items.toReversed().flatMap(eventLines),
      answer.items.length > 0 ? "" : noneRead(none, "change", answer.unread),
      ...coverageLines(answer),
    ]);
    conclude(answer);
  });
}
