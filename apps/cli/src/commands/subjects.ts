import { ask, type ItemOf } from "@rolegraph/questions";
import { count, joinWords, qualifiedName } from "@rolegraph/rbac";
import { noteOnSubject, tableOf } from "@rolegraph/reports";
import { Command, Option } from "commander";
import { FleetCommand } from "../fleet/command.ts";
import { type CommonOptions, withExamples, withOutput, withSource } from "../options.ts";
import { totalsLine } from "../output/audit.ts";
import { isTableFormat, printTable, TABLE_FORMATS, type TableFormat } from "../output/export.ts";
import { conclude } from "../output/problems.ts";
import { print, printJson, type Span, table, tone } from "../output/terminal.ts";
import { load } from "../source.ts";

const KINDS = ["User", "Group", "ServiceAccount"] as const;

type Options = CommonOptions<TableFormat> & { readonly kind?: (typeof KINDS)[number]; readonly hideBuiltIn?: boolean };

function rowOf(item: ItemOf<"subjects">): Span[] {
  const { subject, groups, members, membersUnknown, bindingCount } = item;
  const company = membersUnknown
    ? tone("dim", "members unknown")
    : members
      ? `members: ${joinWords(members, 4)}`
      : groups.length > 0
        ? `in ${joinWords(groups, 4)}`
        : "";
  return [subject.kind, qualifiedName(subject), String(bindingCount), company, tone("yellow", noteOnSubject(item))];
}

export function subjectsCommand(): Command {
  const command = new FleetCommand("subjects")
    .description("list every user, group and service account, and who is in which group")
    .argument("[words...]", "keep the names that hold all of these")
    .addOption(new Option("--kind <kind>", "only subjects of this kind").choices(KINDS))
    .option("--hide-built-in", "leave out those whom only Kubernetes' own bindings name");
  withExamples(
    withSource(withOutput(command, ...TABLE_FORMATS)),
    "subjects --members people.csv --kind User",
    "subjects -f deploy/ -o csv",
  );
  return command.action(async (words: string[], options: Options) => {
    const { state } = await load(options, "all");
    const answer = ask(state, "subjects", { q: words.join(" "), kind: options.kind, hideBuiltIn: options.hideBuiltIn });
    conclude(answer);
    if (options.output === "json") return printJson(answer);
    if (isTableFormat(options.output)) return printTable(options.output, tableOf("subjects", answer));
    print([
      ...table(["KIND", "SUBJECT", "BINDINGS", "GROUPS OR MEMBERS", ""], answer.items.map(rowOf)),
      totalsLine([count(answer.total, "subject")], "subject", answer),
    ]);
  });
}
