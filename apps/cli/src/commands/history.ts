import { UsageLog } from "@rolegraph/audit";
import { historyOf, recordDemoPast, withHistory } from "@rolegraph/history";
import { ask } from "@rolegraph/questions";
import { UserError } from "@rolegraph/rbac";
import { historyTable, timelineLines } from "@rolegraph/reports";
import { Option } from "commander";
import { AUDIT_LOG_FORMATS, readLogs } from "../audit-logs.ts";
import type { CommandDefinition, Result } from "../command.ts";
import { contextMeant } from "../history-source.ts";
import {
  collect,
  type CommonOptions,
  TABLE_FORMATS,
  withFleet,
  withIdentity,
  withNamespacePatterns,
  withOutput,
} from "../options.ts";

type Options = CommonOptions & { readonly since?: string; readonly until?: string; readonly subresource?: string };

export const command: CommandDefinition<Options> = {
  description: "list who gained and lost what and when, and by which object",
  examples: ["history --demo", "history --since 3d --demo", "history get secrets -n 'payments*' --demo"],
  fleet: "recorded",
  flags(each) {
    each
      .argument("[verb]", "only changes to this request")
      .argument("[resource]", "RESOURCE[.GROUP][/NAME] or /url")
      .option("--data-dir <folder>", "where the history is")
      .addOption(
        new Option("--demo", "the demo cluster's last week").conflicts([
          "dataDir",
          "context",
          "kubeconfig",
          "contexts",
          "allContexts",
        ]),
      )
      .option("--context <name>", "the recorded context (default: the only one, or the kubeconfig's current one)")
      .option("--kubeconfig <file>", "the kubeconfig whose current context is meant")
      .option("--since <time>", "from this time on: RFC 3339, a local time, or 7d for a week ago")
      .option("--until <time>", "up to this time")
      .option("--subresource <name>", "such as log, exec or scale")
      .option("--audit-log <file>", `name the user behind each change: ${AUDIT_LOG_FORMATS}`, collect);
    return withFleet(withOutput(withNamespacePatterns(withIdentity(each)), ...TABLE_FORMATS));
  },
  async run(run, options, [verb, resource]) {
    const { as: user, asGroup: group, namespace, subresource, since, until, output } = options;
    if (verb !== undefined && resource === undefined)
      throw new UserError(
        "A request has a verb and a resource.",
        "For example: rolegraph history get secrets --data-dir FOLDER",
      );
    const auditLog = options.auditLog && (await readLogs(run, options.auditLog, new UsageLog(true)));
    const folder = options.demo
      ? await recordDemoPast((await run.load({ demo: true }, { isQuiet: true })).state)
      : options.dataDir;
    return withHistory(folder, async (database): Promise<Result> => {
      const inputs = { auditLog, history: await historyOf(database, await contextMeant(database, options)) };
      const params = { user, group, namespace, verb, resource, subresource, since, until };
      if (output === "table") {
        const answer = ask(undefined, "timeline", params, inputs);
        return { answer, lines: () => timelineLines(answer, (user ?? group ?? namespace ?? verb) !== undefined) };
      }
      const answer = ask(undefined, "history", params, inputs);
      return { answer, table: () => historyTable(answer) };
    });
  },
};
