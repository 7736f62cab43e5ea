import { Command, Option } from "commander";
import { AUDIT_LOG_FORMATS } from "../audit-logs.ts";
import { FleetCommand } from "../fleet/command.ts";
import {
  collect,
  type CommonOptions,
  withExamples,
  withFleet,
  withIdentity,
  withNamespacePatterns,
  withOutput,
} from "../options.ts";
import { TABLE_FORMATS, type TableFormat } from "../output/export.ts";

export type HistoryOptions = CommonOptions<TableFormat> & {
  readonly dataDir?: string;
  readonly since?: string;
  readonly until?: string;
  readonly subresource?: string;
  readonly auditLog?: string[];
};

export function historyCommand(): Command {
  const command = new FleetCommand("history")
    .description("list who gained and lost what and when, and by which object")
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
  withFleet(withOutput(withNamespacePatterns(withIdentity(command)), ...TABLE_FORMATS));
  withExamples(
    command,
    "history --demo",
    "history --data-dir history/ --since 7d",
    "history get secrets -n 'prod-*' --data-dir history/ --audit-log audit.log",
    "who-can get secrets -n shop --at '2030-03-26 14:00' --data-dir history/",
  );
  // Loaded on demand, so that no other command waits for SQLite.
  return command.action(async (verb: string | undefined, resource: string | undefined, options: HistoryOptions) =>
    (await import("./print-history.ts")).printHistory(verb, resource, options),
  );
}
