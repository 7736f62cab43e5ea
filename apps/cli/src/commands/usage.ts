import {
  describeUnloggedPermission,
  loggedGroups,
  periodOf,
  type SubjectUsage,
  timesUsed,
  type Usage,
  UsageLog,
  usageOf,
} from "@rolegraph/audit";
import { ask } from "@rolegraph/questions";
import {
  allowsSomeName,
  count,
  formatResource,
  groupBy,
  joinWords,
  namespaceOf,
  splitResource,
  unique,
  UserError,
} from "@rolegraph/rbac";
import type { State } from "@rolegraph/sources";
import { Command } from "commander";
import { AUDIT_LOG_FORMATS, readLogs } from "../audit-logs.ts";
import { FleetCommand } from "../fleet/command.ts";
import { collect, type CommonOptions, withExamples, withIdentity, withOutput, withSource } from "../options.ts";
import { conclude } from "../output/problems.ts";
import { indented, type Line, print, printJson, table, tone, warn } from "../output/terminal.ts";
import { load } from "../source.ts";

type Options = CommonOptions<"yaml"> & { readonly auditLog: string[] };

function printUsers(usage: Usage, output: Options["output"]): Promise<void> | void {
  if (output === "yaml") throw new UserError("Roles are written for one subject.", "Name it with --as or --as-group.");
  const items = [...groupBy(usage.actors, ({ user }) => user)]
    .map(([user, actors]) => ({
      user,
      requests: actors.reduce((sum, each) => sum + each.allowed, 0),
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
  who: { user?: string; group?: readonly string[] },
  { used, kept }: SubjectUsage,
  only: string | undefined,
) {
  const bound = ask(state, "subject", who).scopes.flatMap(({ namespaces }) => namespaces);
  const byNamespace = groupBy(used, ({ request }) => namespaceOf(request));
  return (only === undefined ? [undefined, ...bound] : [only]).flatMap((namespace) => {
    const here =
      namespace === undefined ? used : [...(byNamespace.get(namespace) ?? []), ...(byNamespace.get(undefined) ?? [])];
    const keptHere = kept
      .filter((each) => namespace === undefined || (each.namespace ?? namespace) === namespace)
      .flatMap(({ rules }) => rules);
    const local = only === undefined && namespace !== undefined;
    return ask(state, "access", { ...who, namespace, local, grants: false }).items.map(
      ({ group = "", resource = "", url, verbs }) => {
        const target = url === undefined ? { group, resource } : { url };
        const names = unique(verbs.map(({ verb }) => verb));
        const isUsed = (verb: string): boolean => timesUsed(here, target, verb, namespace) > 0;
        const isKept = (verb: string): boolean =>
          keptHere.some((rule) =>
            allowsSomeName(rule, url === undefined ? { verb, group, ...splitResource(resource) } : { verb, path: url }),
          );
        const others = names.filter((verb) => !isUsed(verb));
        return {
          ...target,
          name: url ?? formatResource(group, resource),
          namespace,
          used: names.filter(isUsed),
          kept: others.filter(isKept),
          unused: others.filter((verb) => !isKept(verb)),
        };
      },
    );
  });
}

/** Namespaces with equal rows are told once. The cluster comes last, since most of its rows are everybody's. */
function usageLines(items: ReturnType<typeof markedRows>): Line[] {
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
    if (user === undefined && !asGroup) return printUsers(await readLogs(options.auditLog), options.output);
    const usage = await readLogs(options.auditLog, new UsageLog(false, user === undefined ? asGroup : [user]));
    // The logged groups count as given, also for the note on names that no binding has.
    const logged = loggedGroups(usage, user);
    const { state } = await load({ ...options, asGroup: [...(asGroup ?? []), ...logged] });
    const own = usageOf(state.policy, usage, { user, group: asGroup });
    const { requests, denied, groups, kept, yaml } = own;
    const who = { user, group: groups };
    const access =
      options.namespace === undefined
        ? ask(state, "subject-bindings", { ...who, limit: 0 })
        : ask(state, "access", { ...who, namespace: options.namespace, limit: 0 });
    const partial = usage.skipped > 0 || access.partial;
    conclude(access);
    const inGroups = logged.length > 0 ? ` It signed in as a member of ${joinWords(logged, 6)}.` : "";
    const summary = `${periodOf(usage)} This subject made ${count(requests, "allowed request")} and ${denied} refused.${inGroups}`;
    if (options.output === "yaml") {
      warn([summary, ...kept.map(describeUnloggedPermission)]);
      return print(yaml === undefined ? [] : indented(yaml, 0));
    }
    const items = markedRows(state, who, own, options.namespace);
    if (options.output === "json")
      return printJson({
        from: usage.from,
        to: usage.to,
        partial,
        unread: access.unread,
        requests,
        denied,
        groups,
        kept,
        yaml,
        items,
      });
    print([
      tone("bold", summary),
      ...usageLines(items),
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
