import { periodOf, REVIEW_ORDERS, type ReviewOrder } from "@rolegraph/audit";
import { type AnswerOf, ask, notesOnPatterns } from "@rolegraph/questions";
import { count, groupBy, joinWords, uncapitalized, UserError } from "@rolegraph/rbac";
import {
  aboutReview,
  lastUseOfRow,
  noteOnRow,
  remarksOnReview,
  reviewPage,
  RISK_LEVELS,
  sectionOfRow,
  tableOf,
  throughOfRow,
} from "@rolegraph/reports";
import { Command, Option } from "commander";
import { AUDIT_LOG_FORMATS, readLogs } from "../audit-logs.ts";
import { EXIT } from "../failure.ts";
import { FleetCommand } from "../fleet/command.ts";
import {
  collect,
  type CommonOptions,
  withExamples,
  withIdentity,
  withNamespacePatterns,
  withOutput,
  withSource,
} from "../options.ts";
import { totalsLine } from "../output/audit.ts";
import { printTable, TABLE_FORMATS, type TableFormat } from "../output/export.ts";
import { conclude, reportNotes, SEVERITY_TONES } from "../output/problems.ts";
import { write } from "../output/stdout.ts";
import { type Line, print, printJson, tone } from "../output/terminal.ts";
import { load, refuseSecondStdin } from "../source.ts";

type Options = CommonOptions<TableFormat | "html"> & {
  readonly by: ReviewOrder;
  readonly auditLog?: string[];
  readonly accounts?: boolean;
  readonly builtIn?: boolean;
  readonly unlisted?: boolean;
};

function reviewLines({ items, by }: AnswerOf<"access-review">): Line[] {
  return [...groupBy(items, (row) => sectionOfRow(row, by))].flatMap(([title, rows]): Line[] => [
    tone("bold", title),
    ...rows.flatMap((row): Line[] => [
      [
        `  ${by === "person" ? "" : `${sectionOfRow(row, "person")}: `}${row.role.name} ${row.namespace === undefined ? "cluster-wide" : `in ${row.namespace}`}`,
        row.through === undefined ? "" : `, through ${throughOfRow(row)}`,
        row.risk
          ? tone(SEVERITY_TONES[row.risk], `  ${RISK_LEVELS[row.risk]}: ${joinWords(row.risks.map(uncapitalized), 1)}`)
          : "",
        row.lastUse === undefined ? "" : `  last use: ${lastUseOfRow(row)}`,
        tone("yellow", `  ${noteOnRow(row)}`.trimEnd()),
      ],
      tone("dim", `    ${row.allows}`),
    ]),
    "",
  ]);
}

export function reviewCommand(): Command {
  const command = new FleetCommand("review")
    .description("write an access review: one row for each person, namespace and role")
    .addOption(new Option("--by <order>", "what the rows are grouped by").choices(REVIEW_ORDERS).default("person"))
    .option("--audit-log <file>", `add the last use of each row: ${AUDIT_LOG_FORMATS}`, collect)
    .option("--unlisted", "only the users whom a binding names and no member list does")
    .option("--accounts", "also service accounts")
    .option("--built-in", "also what Kubernetes' own bindings give to Kubernetes");
  withSource(withOutput(withNamespacePatterns(withIdentity(command)), ...TABLE_FORMATS, "html"));
  withExamples(
    command,
    "review --members people.csv -o csv > review.csv",
    "review --members people.csv --by namespace -n 'prod-*' --audit-log audit.log -o html > review.html",
  );
  return command.action(async (options: Options) => {
    const { as: user, asGroup: group, namespace, by, accounts, builtIn, unlisted, auditLog, output } = options;
    refuseSecondStdin(options.members, auditLog, options.filename);
    const { state } = await load(options, "all");
    const inputs = { auditLog: auditLog && (await readLogs(auditLog)) };
    const answer = ask(state, "access-review", { user, group, namespace, by, accounts, builtIn, unlisted }, inputs);
    if (unlisted && !answer.hasMembers)
      throw new UserError(
        "--unlisted compares the bindings with a member list, and none is given.",
        "Add --members FILE.",
      );
    const remarks = remarksOnReview({ ...answer, notes: [] });
    reportNotes([...notesOnPatterns([state], namespace), ...(output === "table" ? [] : remarks)]);
    conclude(answer, answer.log?.skipped ? EXIT.unanswered : undefined);
    const period = answer.log ? [periodOf(answer.log)] : [];
    if (output === "json") return printJson(answer);
    if (output === "html")
      return write(reviewPage(answer, [aboutReview(state.file.name, state.file.takenAt), ...period]));
    if (output !== "table") return printTable(output, tableOf("access-review", answer));
    print([
      ...reviewLines(answer),
      totalsLine([count(answer.total, "row")], "row", answer),
      ...period,
      ...remarks.map((remark) => tone("yellow", remark)),
    ]);
  });
}
