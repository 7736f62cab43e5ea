import { describeUnloggedPermission, loggedGroups, periodOf, UsageLog } from "@rolegraph/audit";
import { type AnswerOf, ask, type UsageRow } from "@rolegraph/questions";
import { count, groupBy, joinWords, UserError } from "@rolegraph/rbac";
import { Command } from "commander";
import { AUDIT_LOG_FORMATS, readLogs } from "../audit-logs.ts";
import { FleetCommand } from "../fleet/command.ts";
import { collect, type CommonOptions, withExamples, withIdentity, withOutput, withSource } from "../options.ts";
import { conclude } from "../output/problems.ts";
import { indented, type Line, print, printJson, table, tone, warn } from "../output/terminal.ts";
import { load } from "../source.ts";

type Options = CommonOptions<"yaml"> & { readonly auditLog: string[] };

function printUsers(answer: AnswerOf<"usage">, output: Options["output"]): Promise<void> | void {
  if (output === "yaml") throw new UserError("Roles are written for one subject.", "Name it with --as or --as-group.");
  if (output === "json") return printJson(answer);
  const items = answer.items.filter((item) => "user" in item);
  print([
    periodOf(answer.log),
    ...table(
      ["USER", "ALLOWED", "REFUSED"],
      items.map(({ user, requests, denied }) => [user, String(requests), String(denied)]),
    ),
    "Name one with --as to see what it does not use.",
  ]);
}

/** Namespaces with equal rows are told once. The cluster comes last, since most of its rows are everybody's. */
function usageLines(items: readonly UsageRow[]): Line[] {
  const scopes = [...groupBy(items, ({ namespace }) => namespace)].sort(([a], [b]) => Number(!a) - Number(!b));
  const alike = groupBy(
    scopes,
    ([namespace, rows]) => namespace && JSON.stringify(rows.map((row) => ({ ...row, namespace: "" }))),
  );
  const rows = [...alike.values()].flatMap(([first]) => first?.[1] ?? []);
  return [
    ...table(
      ["SCOPE", "RESOURCE", "USED", "KEPT", "UNUSED"],
      rows.map((row) => [
        row.namespace ?? "cluster",
        row.name,
        tone("green", row.used.join(", ")),
        row.kept.join(", "),
        tone("dim", row.unused.join(", ")),
      ]),
    ),
    ...[...alike.values()].flatMap((same) => {
      const [first, ...others] = same.map(([namespace = ""]) => namespace);
      return others.length > 0 ? `The rows of ${first ?? ""} hold for ${joinWords(others, 20)} too.` : [];
    }),
  ];
}

export function usageCommand(): Command {
  const command = new FleetCommand("usage")
    .description("mark a subject's access used or unused by audit logs, and write roles for what it used")
    .requiredOption("--audit-log <file>", AUDIT_LOG_FORMATS, collect)
    .option("-n, --namespace <name>", "show this namespace's matrix alone");
  withSource(withOutput(withIdentity(command), "yaml"));
  withExamples(
    command,
    "usage --audit-log audit.log.gz",
    "usage --audit-log audit.log --as system:serviceaccount:shop:deployer -o yaml",
  );
  return command.action(async (options: Options) => {
    const { as: user, asGroup } = options;
    if (user === undefined && !asGroup)
      return printUsers(ask(undefined, "usage", {}, { auditLog: await readLogs(options.auditLog) }), options.output);
    const usage = await readLogs(options.auditLog, new UsageLog(false, user === undefined ? asGroup : [user]));
    // The logged groups count as given, also for the note on names that no binding has.
    const logged = loggedGroups(usage, user);
    const { state } = await load({ ...options, asGroup: [...(asGroup ?? []), ...logged] });
    const answer = ask(state, "usage", { user, group: asGroup, namespace: options.namespace }, { auditLog: usage });
    const { requests = 0, denied = 0, kept = [], yaml } = answer;
    conclude(answer);
    const inGroups = logged.length > 0 ? ` It signed in as a member of ${joinWords(logged, 6)}.` : "";
    const summary = `${periodOf(answer.log)} This subject made ${count(requests, "allowed request")} and ${denied} refused.${inGroups}`;
    if (options.output === "yaml") {
      warn([summary, ...kept.map(describeUnloggedPermission)]);
      return print(yaml === undefined ? [] : indented(yaml, 0));
    }
    if (options.output === "json") return printJson(answer);
    print([
      tone("bold", summary),
      ...usageLines(answer.items.filter((item) => "name" in item)),
      ...(kept.length > 0
        ? [
            "",
            tone("bold", "Permissions that leave no event"),
            ...kept.map((each) => `  ${describeUnloggedPermission(each)}`),
          ]
        : []),
      ...(yaml === undefined ? [] : ["", tone("bold", "Roles that allow what was used"), ...indented(yaml, 0)]),
    ]);
  });
}
