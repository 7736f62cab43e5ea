import { type Run } from "../run.ts";
import { collectUsage, describeUnloggedPermission, loggedGroups, type Usage, UsageLog } from "@rolegraph/audit";
import { ask } from "@rolegraph/questions";
import { UserError } from "@rolegraph/rbac";
import { indented, loggedUserLines, summaryOfUsage, usageLines } from "@rolegraph/reports";
import { AUDIT_LOG_FORMATS, readLogs } from "../audit-logs.ts";
import type { CommandDefinition } from "../command.ts";
import { collect, type CommonOptions, withIdentity, withOutput, withSource } from "../options.ts";

type Options = CommonOptions<"yaml"> & { readonly auditLog?: string[] };

async function readLog(run: Run, { auditLog, demo }: Options, log = new UsageLog()): Promise<Usage> {
  if (auditLog) return readLogs(run, auditLog, log);
  if (!demo) throw new UserError("No audit log is named.", "Give it with --audit-log FILE, or try --demo.");
  const { demoAuditLog } = await import("@rolegraph/demo");
  return collectUsage(log, [{ name: "the demo's log", chunks: [Buffer.from(demoAuditLog())] }]);
}

export const command: CommandDefinition<Options> = {
  description: "mark a subject's access used or unused by audit logs, and write roles for what it used",
  examples: ["usage --demo", "usage --as system:serviceaccount:payments:ledger -o yaml --demo"],
  flags(each) {
    each
      .option("--audit-log <file>", AUDIT_LOG_FORMATS, collect)
      .option("-n, --namespace <name>", "show this namespace's matrix alone");
    return withSource(withOutput(withIdentity(each), "yaml"));
  },
  async run(run, options) {
    const { as: user, asGroup: group, namespace, output } = options;
    if (user === undefined && !group) {
      if (output === "yaml")
        throw new UserError("Roles are written for one subject.", "Name it with --as or --as-group.");
      const answer = ask(undefined, "usage", {}, { auditLog: await readLog(run, options) });
      return { answer, lines: () => loggedUserLines(answer) };
    }
    const auditLog = await readLog(run, options, new UsageLog(false, user === undefined ? group : [user]));
    // The logged groups count as given, also for the note on names that no binding has.
    const logged = loggedGroups(auditLog, user);
    const { state } = await run.load({ ...options, asGroup: [...(group ?? []), ...logged] }, { lists: "rbac" });
    const answer = ask(state, "usage", { user, group, namespace }, { auditLog });
    run.note(
      answer.effect?.gains.count
        ? [`These roles allow more than the source does today. ${answer.effect.sentence}`]
        : [],
    );
    if (output !== "yaml") return { answer, lines: () => usageLines(answer, logged) };
    run.warn([summaryOfUsage(answer, logged), ...(answer.kept ?? []).map(describeUnloggedPermission)]);
    return { answer, lines: () => (answer.yaml === undefined ? [] : indented(answer.yaml, 0)) };
  },
};
