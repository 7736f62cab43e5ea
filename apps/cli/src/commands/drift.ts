import { ask, type ItemOf, notesOnPatterns, requireComparison } from "@rolegraph/questions";
import { count, describeRule, formatRef, formatSource, uncapitalized, UserError } from "@rolegraph/rbac";
import { RISK_LEVELS, tableOf } from "@rolegraph/reports";
import { Command } from "commander";
import { EXIT } from "../failure.ts";
import { FleetCommand } from "../fleet/command.ts";
import { type CommonOptions, withExamples, withNamespacePatterns, withOutput, withSource } from "../options.ts";
import { isTableFormat, printTable, TABLE_FORMATS, type TableFormat } from "../output/export.ts";
import { conclude, reportNotes, reportProblems, SEVERITY_TONES } from "../output/problems.ts";
import { type Line, print, printJson, tone } from "../output/terminal.ts";
import { loadQuietly } from "../source.ts";

type Options = CommonOptions<"wide" | TableFormat>;

const UNMANAGED_SHOWN = 10;
const RULES_SHOWN = 6;

const TONES = { changed: "yellow", missing: "red", unmanaged: "dim" } as const;

function driftLines(item: ItemOf<"drift">, limit: number): Line[] {
  const { state, severity, risk, notes, gained, lost, source, manager } = item;
  const rules = [
    ...gained.map((rule) => tone("green", `    + ${describeRule(rule, 8)}`)),
    ...lost.map((rule) => tone("red", `    - ${describeRule(rule, 8)}`)),
  ];
  const shown = rules.slice(0, state === "changed" || limit === Infinity ? limit : 0);
  return [
    [
      tone(TONES[state], state.padEnd("unmanaged ".length)),
      tone("bold", formatRef(item)),
      severity && risk ? tone(SEVERITY_TONES[severity], `  ${RISK_LEVELS[severity]}: ${uncapitalized(risk)}`) : "",
      tone(
        "dim",
        [source && `  ${formatSource(source)}`, manager && `  last written with ${manager}`].filter(Boolean).join(""),
      ),
    ],
    ...notes.map((note) => `    ${note}`),
    ...shown,
    ...(shown.length > 0 && rules.length > shown.length
      ? [tone("dim", `    and ${count(rules.length - shown.length, "more rule")}`)]
      : []),
  ];
}

export function driftCommand(): Command {
  const command = new FleetCommand("drift").description(
    "compare the roles and bindings that manifests declare with a cluster's",
  );
  withSource(withOutput(withNamespacePatterns(command), "wide", ...TABLE_FORMATS));
  withExamples(
    command,
    "drift -f deploy/",
    "drift --render -f charts/ --contexts 'prod-*' -n 'shop-*'",
    "drift -f deploy/ --base production.json",
  );
  return command.action(async (options: Options) => {
    const { filename, base = "cluster", namespace, output } = options;
    if (!filename) throw new UserError("No manifests are named.", "Give the repository's with -f PATH or -k FOLDER.");
    if (options.change ?? options.delete)
      throw new UserError(
        "drift compares what is declared with what is there.",
        "Drop --change and --delete, or use diff.",
      );
    const { state, comparison } = await loadQuietly(
      {
        ...options,
        filename: base === "cluster" ? undefined : [base],
        isSnapshot: base !== "cluster",
        base: undefined,
        change: filename,
        hintWithoutCluster: "or compare with a snapshot, by --base FILE",
      },
      "rbac",
    );
    reportProblems(state.policy.snapshot.problems);
    const answer = ask(requireComparison(comparison), "drift", { namespace });
    const { items, counts } = answer;
    reportNotes([...answer.notes, ...notesOnPatterns([state], namespace)]);
    conclude(answer, counts.changed + counts.missing > 0 ? EXIT.no : answer.partial ? EXIT.unanswered : undefined);
    if (output === "json") return printJson(answer);
    if (isTableFormat(output)) return printTable(output, tableOf("drift", answer));
    const hidden = new Set(
      output === "wide" ? [] : items.filter((item) => item.state === "unmanaged").slice(UNMANAGED_SHOWN),
    );
    print([
      ...items
        .filter((item) => !hidden.has(item))
        .flatMap((item) => driftLines(item, output === "wide" ? Infinity : RULES_SHOWN)),
      ...(hidden.size > 0
        ? [tone("dim", `and ${hidden.size} more unmanaged, none of them riskier; -o wide lists all`)]
        : []),
      tone("bold", answer.sentence),
    ]);
  });
}
