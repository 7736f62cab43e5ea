import { periodOf, REVIEW_ORDERS } from "@rolegraph/audit";
import { type AnswerOf, ask, notesOnPatterns, type ParamsOf } from "@rolegraph/questions";
import { UserError } from "@rolegraph/rbac";
import {
  aboutReview,
  filtersOfReview,
  remarksOnReview,
  reviewLines,
  reviewPage,
  type Table,
  tableOf,
} from "@rolegraph/reports";
import { Option } from "commander";
import { AUDIT_LOG_FORMATS, readLogs } from "../audit-logs.ts";
import type { CommandDefinition } from "../command.ts";
import {
  collect,
  type CommonOptions,
  TABLE_FORMATS,
  withIdentity,
  withNamespacePatterns,
  withOutput,
  withSource,
} from "../options.ts";

type Options = CommonOptions<"csv" | "markdown" | "html"> &
  Pick<ParamsOf<"access-review">, "by" | "accounts" | "builtIn" | "unlisted">;

const ROWS_A_BATCH = 500;

export const command: CommandDefinition<Options> = {
  description: "write an access review: one row for each person, namespace and role",
  examples: ["review -o csv --demo > review.csv", "review --by namespace -n 'payments*' -o html --demo > review.html"],
  flags(each) {
    each
      .addOption(new Option("--by <order>", "what the rows are grouped by").choices(REVIEW_ORDERS).default("person"))
      .option("--audit-log <file>", `add the last use of each row: ${AUDIT_LOG_FORMATS}`, collect)
      .option("--unlisted", "only the users whom a binding names and no member list does")
      .option("--accounts", "also service accounts")
      .option("--built-in", "also what Kubernetes' own bindings give to Kubernetes");
    return withSource(withOutput(withNamespacePatterns(withIdentity(each)), ...TABLE_FORMATS, "html"));
  },
  async run(run, options) {
    const { as: user, asGroup: group, namespace, by, accounts, builtIn, unlisted, auditLog, output } = options;
    const { state } = await run.load(options, { isProof: true });
    const inputs = { auditLog: auditLog && (await readLogs(run, auditLog)) };
    // A table may have millions of rows. A fleet's tables are joined whole.
    const limit = !run.fleet && (output === "csv" || output === "markdown") ? ROWS_A_BATCH : undefined;
    const pageAt = (offset: number): AnswerOf<"access-review"> =>
      ask(state, "access-review", { user, group, namespace, by, accounts, builtIn, unlisted, offset, limit }, inputs);
    const answer = pageAt(0);
    function* laterRows(): Generator<Table["rows"]> {
      for (let offset = answer.items.length; offset < answer.total; offset += ROWS_A_BATCH) {
        const page = pageAt(offset);
        yield tableOf("access-review", { ...page, partial: page.partial && offset + ROWS_A_BATCH >= page.total }).rows;
      }
    }
    if (unlisted && !answer.hasMembers)
      throw new UserError(
        "--unlisted compares the bindings with a member list, and none is given.",
        "Add --members FILE.",
      );
    run.note([
      ...notesOnPatterns([state], namespace),
      ...(output === "table" ? [] : remarksOnReview({ ...answer, notes: [] })),
    ]);
    const about = [
      aboutReview(state.file.name, state.file.takenAt),
      ...filtersOfReview({ user, group, namespace, accounts, unlisted }),
      ...(answer.log ? [periodOf(answer.log)] : []),
    ];
    return {
      answer,
      table: () =>
        answer.items.length < answer.total
          ? { ...tableOf("access-review", { ...answer, partial: false }), more: laterRows() }
          : tableOf("access-review", answer),
      ...(output === "html" ? { text: () => reviewPage(answer, about) } : { lines: () => reviewLines(answer) }),
    };
  },
};
