import { createReadStream } from "node:fs";
import { periodOf, readAuditLog, timesUsed, UsageLog, usageOf, type SubjectUsage, type Usage } from "@rolegraph/audit";
import { formatMebibytes } from "@rolegraph/manifests";
import { ask } from "@rolegraph/questions";
import { count, formatResource, groupBy, namespaceOf, unique, UserError } from "@rolegraph/rbac";
import type { State } from "@rolegraph/sources";
import { Command } from "commander";
import { unreadable } from "../files.ts";
import { collect, withExamples, withIdentity, withOutput, withSource, type CommonOptions } from "../options.ts";
import { conclude } from "../output/problems.ts";
import { indented, print, printJson, table, tone, warn } from "../output/terminal.ts";
import { load } from "../source.ts";

type Options = CommonOptions<"yaml"> & { readonly auditLog: string[] };

async function readLogs(files: readonly string[]): Promise<Usage> {
  const log = new UsageLog();
  let shown = "";
  const progress = (bytes: number): void => {
    const text = `\rRead ${formatMebibytes(bytes)}`;
    if (text !== shown) process.stderr.write((shown = text));
  };
  for (const file of files) {
    const stream = file === "-" ? process.stdin : createReadStream(file, { highWaterMark: 1 << 18 });
    await readAuditLog(stream, log, process.stderr.isTTY ? progress : undefined).catch((error: unknown) => {
      throw unreadable(file, error);
    });
  }
  if (shown !== "") process.stderr.write(`\r${" ".repeat(shown.length)}\r`);
  const usage = log.finish();
  if (usage.requests === 0)
    throw new UserError(
      `${files.join(", ")} holds no audit event.`,
      "Give the API server's audit log: JSON Lines, plain or gzipped.",
    );
  return usage;
}

function printUsers(usage: Usage, output: Options["output"]): Promise<void> | void {
  if (output === "yaml") throw new UserError("Roles are written for one subject.", "Name it with --as or --as-group.");
  const items = [...groupBy(usage.actors, ({ user }) => user)]
    .map(([user, actors]) => ({
      user,
      requests: actors.flatMap(({ used }) => used).reduce((sum, each) => sum + each.count, 0),
      denied: actors.reduce((sum, each) => sum + each.denied, 0),
    }))
    .sort((a, b) => b.requests - a.requests);
  if (output === "json") return printJson({ from: usage.from, to: usage.to, partial: usage.skipped > 0, items });
  print([
    periodOf(usage),
    ...table(
      ["USER", "ALLOWED", "REFUSED"],
      items.map(({ user, requests, denied }) => [user, String(requests), String(denied)]),
    ),
    "Name one with --as to see what it does not use.",
  ]);
}

/** The subject's matrix, cluster-wide and in each namespace where it is bound, with each cell's use. */
function markedRows(
  state: State,
  who: { user?: string; group?: string[] },
  { used }: SubjectUsage,
  only: string | undefined,
) {
  const bound = ask(state, "subject", who).scopes.flatMap(({ namespaces }) => namespaces);
  const byNamespace = groupBy(used, ({ request }) => namespaceOf(request));
  return (only === undefined ? [undefined, ...bound] : [only]).flatMap((namespace) => {
    const here =
      namespace === undefined ? used : [...(byNamespace.get(namespace) ?? []), ...(byNamespace.get(undefined) ?? [])];
    const local = only === undefined && namespace !== undefined;
    return ask(state, "access", { ...who, namespace, local, grants: false }).items.map(
      ({ group = "", resource = "", url, verbs }) => {
        const target = url === undefined ? { group, resource } : { url };
        const names = unique(verbs.map(({ verb }) => verb));
        const isUsed = (verb: string): boolean => timesUsed(here, target, verb, namespace) > 0;
        return {
          ...target,
          name: url ?? formatResource(group, resource),
          namespace,
          used: names.filter(isUsed),
          unused: names.filter((verb) => !isUsed(verb)),
        };
      },
    );
  });
}

export function usageCommand(): Command {
  const command = new Command("usage")
    .description("mark a subject's access used or unused by audit logs, and write roles for what it used")
    .requiredOption("--audit-log <file>", "JSON Lines, plain or gzipped; - is standard input (repeatable)", collect)
    .option("-n, --namespace <name>", "show this namespace's matrix alone");
  withSource(withOutput(withIdentity(command), "yaml"));
  withExamples(
    command,
    "usage --audit-log audit.log.gz",
    "usage --audit-log audit.log --as system:serviceaccount:shop:deployer -o yaml",
  );
  return command.action(async (options: Options) => {
    const who = { user: options.as, group: options.asGroup };
    if (who.user === undefined && !who.group) return printUsers(await readLogs(options.auditLog), options.output);
    const { state } = await load(options);
    const usage = await readLogs(options.auditLog);
    const own = usageOf(state.policy, usage, who);
    const { requests, denied, yaml } = own;
    const access =
      options.namespace === undefined
        ? ask(state, "subject-bindings", { ...who, limit: 0 })
        : ask(state, "access", { ...who, namespace: options.namespace, limit: 0 });
    conclude(access);
    const summary = `${periodOf(usage)} This subject made ${count(requests, "allowed request")} and ${denied} refused.`;
    if (options.output === "yaml") {
      warn([summary]);
      return print(yaml === undefined ? [] : indented(yaml, 0));
    }
    const partial = usage.skipped > 0 || access.partial;
    const items = markedRows(state, who, own, options.namespace);
    if (options.output === "json")
      return printJson({
        from: usage.from,
        to: usage.to,
        partial,
        unread: access.unread,
        requests,
        denied,
        yaml,
        items,
      });
    print([
      tone("bold", summary),
      ...table(
        ["SCOPE", "RESOURCE", "USED", "UNUSED"],
        items.map((row) => [
          row.namespace ?? "cluster",
          row.name,
          tone("green", row.used.join(", ")),
          tone("dim", row.unused.join(", ")),
        ]),
      ),
      ...(yaml === undefined ? [] : ["", tone("bold", "Roles that allow what was used"), ...indented(yaml, 0)]),
    ]);
  });
}
