import { ask, type ItemOf } from "@rolegraph/questions";
import {
  capitalized,
  countRead,
  describeAccessPolicy,
  formatRef,
  formatRequest,
  formatRoute,
  type Grant,
  moreSubjectsRead,
  qualifiedName,
  type Subject,
  unique,
} from "@rolegraph/rbac";
import { tableOf } from "@rolegraph/reports";
import { Command, Option } from "commander";
import { FleetCommand } from "../fleet/command.ts";
import { type CommonOptions, withExamples, withOutput, withScope, withSource } from "../options.ts";
import { stepLines } from "../output/audit.ts";
import { isTableFormat, printTable, TABLE_FORMATS, type TableFormat } from "../output/export.ts";
import { conclude, reportNotes } from "../output/problems.ts";
import { type Line, print, printJson, type Span, table, tone } from "../output/terminal.ts";
import { load, namespaceIn } from "../source.ts";

type Options = CommonOptions<TableFormat> & {
  readonly subresource?: string;
  readonly anywhere?: boolean;
  readonly indirect?: boolean;
};

function routeOf(holder: Subject, grant: Grant): string {
  return grant.subject.kind === holder.kind
    ? formatRoute(grant)
    : `${formatRef(grant.subject)} → ${formatRoute(grant)}`;
}

function indirectLines({ subject, through, steps = [] }: ItemOf<"who-can">): Line[] {
  return through === undefined
    ? [tone("bold", formatRef(subject)), ...stepLines(steps)]
    : [[tone("bold", formatRef(subject)), ` is in Group ${through}`]];
}

function rowsOf({ subject, grants, superuser, members }: ItemOf<"who-can">, ...extra: readonly string[]): Span[][] {
  const routes = [...(superuser ? ["always allowed"] : []), ...unique(grants.map((grant) => routeOf(subject, grant)))];
  const lead = [subject.kind, qualifiedName(subject) + (members ? ` (${members})` : ""), ...extra];
  return routes.map((route, index) => [...lead.map((cell) => (index === 0 ? cell : "")), tone("dim", route)]);
}

export function whoCanCommand(): Command {
  const command = new FleetCommand("who-can")
    .description("list the subjects that may make a request, and through what")
    .argument("<verb>")
    .argument("<resource>", "RESOURCE[.GROUP][/NAME] or /url")
    .option("--subresource <name>", "such as log, exec or scale")
    .option("--indirect", "also those who get there by running a pod, minting a token, impersonating or binding")
    .addOption(new Option("--anywhere", "in at least one namespace").conflicts(["namespace", "allNamespaces"]));
  withSource(withOutput(withScope(command, "in all namespaces at once"), ...TABLE_FORMATS));
  withExamples(
    command,
    "who-can get secrets -n shop",
    "who-can create pods --subresource exec --anywhere",
    "who-can get secrets -n shop --indirect --members people.csv",
    "who-can get /metrics",
  );
  return command.action(async (verb: string, resource: string, options: Options) => {
    const { subresource, anywhere, indirect } = options;
    const loaded = await load(options, indirect ? "all" : "rbac");
    const namespace = namespaceIn(options, loaded);
    const answer = ask(loaded.state, "who-can", { verb, resource, subresource, namespace, anywhere, indirect });
    reportNotes([...answer.notes, ...answer.equivalents.map(({ message }) => message)]);
    conclude(answer);
    if (options.output === "json") return printJson(answer);
    if (isTableFormat(options.output)) return printTable(options.output, tableOf("who-can", answer));

    const asked = anywhere
      ? formatRequest(answer.request).replace(/cluster-wide$/, "somewhere")
      : formatRequest(answer.request);
    print([tone("bold", `${capitalized(countRead(answer.counts.allowed, "subject", answer.unread))} may ${asked}`)]);
    const rows = answer.items.flatMap((item) => (item.steps ? [] : rowsOf(item)));
    const limited = answer.limited.items.flatMap((item) => rowsOf(item, item.names.join(", ")));
    print(table(["KIND", "SUBJECT", "THROUGH"], rows));
    if (indirect)
      print([
        "",
        tone("bold", `${capitalized(moreSubjectsRead(answer.counts.indirect ?? 0, answer.unread))} can get there`),
        ...answer.items.filter(({ steps }) => steps).flatMap(indirectLines),
      ]);
    if (answer.outsideRbac.length > 0)
      print([
        "",
        tone("bold", "Outside RBAC"),
        ...answer.outsideRbac.map(({ user, policy }) => `${describeAccessPolicy(user, policy)}.`),
      ]);
    if (limited.length > 0)
      print(["", tone("bold", "Only for certain names"), ...table(["KIND", "SUBJECT", "NAMES", "THROUGH"], limited)]);
  });
}
