import { describeUnloggedPermission, loggedGroups, UsageLog } from "@rolegraph/audit";
import { ask } from "@rolegraph/questions";
import { UserError } from "@rolegraph/rbac";
import { indented, loggedUserLines, summaryOfUsage, usageLines } from "@rolegraph/reports";
import { AUDIT_LOG_FORMATS, readLogs } from "../audit-logs.ts";
import type { CommandDefinition } from "../command.ts";
import { collect, type CommonOptions, withIdentity, withOutput, withSource } from "../options.ts";

export const command: CommandDefinition<CommonOptions<"yaml"> & { readonly auditLog: string[] }> = {
  description: "mark a subject's access used or unused by audit logs, and write roles for what it used",
  examples: [
    "usage --audit-log audit.log.gz",
    "usage --audit-log audit.log --as system:serviceaccount:shop:deployer -o yaml",
  ],
  flags(each) {
    each
      .requiredOption("--audit-log <file>", AUDIT_LOG_FORMATS, collect)
      .option("-n, --namespace <name>", "show this namespace's matrix alone");
    return withSource(withOutput(withIdentity(each), "yaml"));
  },
  async run(run, options) {
    const { as: user, asGroup: group, namespace, output } = options;
    if (user === undefined && !group) {
      if (output === "yaml")
        throw new UserError("Roles are written for one subject.", "Name it with --as or --as-group.");
      const answer = ask(undefined, "usage", {}, { auditLog: await readLogs(run, options.auditLog) });
      return { answer, lines: () => loggedUserLines(answer) };
    }
    const auditLog = await readLogs(run, options.auditLog, new UsageLog(false, user === undefined ? group : [user]));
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
