import { type AnswerOf, ask, type ItemOf } from "@rolegraph/questions";
import { formatResource, joinWords, type MatrixCell, noneRead, unique } from "@rolegraph/rbac";
import { tableOf } from "@rolegraph/reports";
import type { State } from "@rolegraph/sources";
import { Command } from "commander";
import { FleetCommand } from "../fleet/command.ts";
import { type CommonOptions, withExamples, withIdentity, withOutput, withScope, withSource } from "../options.ts";
import { isTableFormat, printTable, TABLE_FORMATS, type TableFormat } from "../output/export.ts";
import { conclude, reportNotes, together } from "../output/problems.ts";
import { type Line, print, printJson, table, tone, warn } from "../output/terminal.ts";
import { load, namespaceIn, subjectOf } from "../source.ts";

type Options = CommonOptions<TableFormat>;
type Who = Awaited<ReturnType<typeof subjectOf>>;

function verbsText(cells: readonly MatrixCell[]): string {
  if (cells.some(({ verb, state }) => verb === "*" && state !== "named")) return "*";
  return cells
    .map(({ verb, names }) => (names ? `${verb}[${names.map((name) => name || '""').join(" ")}]` : verb))
    .join(", ");
}

function section(title: string, { items: rows, unread }: AnswerOf<"access">): Line[] {
  const cells = rows.map(({ url, group = "", resource = "", verbs, grants = [] }) => {
    const sources = unique(
      grants.map(({ role, origin }) => (role.name === origin.name ? role.name : `${role.name} ← ${origin.name}`)),
    );
    return [
      url ?? formatResource(group, resource),
      verbsText(verbs),
      tone("dim", joinWords(sources, 2) || "system:masters"),
    ];
  });
  return [
    tone("bold", title),
    ...(rows.length > 0 ? table(["RESOURCE", "VERBS", "FROM"], cells) : [noneRead("Nothing.", "permission", unread)]),
    "",
  ];
}

function* rowsEverywhere(state: State, who: Who, namespaces: readonly string[]): Generator<ItemOf<"access">> {
  yield* ask(state, "access", who).items;
  for (const namespace of namespaces) yield* ask(state, "access", { ...who, namespace, local: true }).items;
}

export function accessCommand(): Command {
  const command = new FleetCommand("access").description("show all that a subject may do, and through which roles");
  withSource(
    withOutput(withScope(withIdentity(command), "cluster-wide, and then what each namespace adds"), ...TABLE_FORMATS),
  );
  withExamples(command, "access --as system:serviceaccount:shop:deployer -n shop", "access --as-group developers -A");
  return command.action(async (options: Options) => {
    const loaded = await load(options);
    const { state } = loaded;
    const who = await subjectOf(options, loaded);
    const namespace = namespaceIn(options, loaded);
    const answer = ask(state, "access", { ...who, namespace });
    const { scopes } = ask(state, "subject", who);
    // With -A the output claims to hold every namespace's bindings.
    const elsewhere = namespace === undefined ? [ask(state, "subject-bindings", { ...who, limit: 0 })] : [];
    const whole = { ...answer, ...together([answer, ...elsewhere]) };
    reportNotes(answer.notes);
    conclude(whole);
    const bound = scopes.flatMap(({ namespaces }) => namespaces);

    const items = namespace === undefined ? rowsEverywhere(state, who, bound) : answer.items;
    if (options.output === "json") {
      await printJson({ ...whole, total: namespace === undefined ? undefined : answer.total, items });
    } else if (isTableFormat(options.output)) {
      await printTable(options.output, tableOf("access", { ...whole, items: [...items] }));
    } else if (namespace === undefined) {
      print(section("Cluster-wide", answer));
      for (const { namespaces } of scopes) {
        const local = ask(state, "access", { ...who, namespace: namespaces[0], local: true });
        print(section(`In ${joinWords(namespaces, 8)}`, local));
      }
    } else {
      print(section(`In namespace ${namespace}, with what is held cluster-wide`, answer));
      const others = bound.filter((each) => each !== namespace);
      if (others.length > 0) warn([`Also bound in ${joinWords(others, 5)}. Use -n or -A to see that.`]);
    }
  });
}
