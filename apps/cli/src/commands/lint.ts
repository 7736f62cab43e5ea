import { type Finding, LINT_RULES } from "@rolegraph/audit";
import { ask, notesOnPatterns } from "@rolegraph/questions";
import { capitalized, count, formatRef, partialWarning, SEVERITIES } from "@rolegraph/rbac";
import { Command } from "commander";
import { FleetCommand } from "../fleet/command.ts";
import {
  collectList,
  type CommonOptions,
  withExamples,
  withNamespacePatterns,
  withOutput,
  withSource,
} from "../options.ts";
import { totalsLine } from "../output/audit.ts";
import { gate, type GateOptions, printCi, withGate } from "../output/ci.ts";
import { reportNotes, reportProblems, SEVERITY_TONES } from "../output/problems.ts";
import { type Line, print, printJson, tone } from "../output/terminal.ts";
import { loadQuietly } from "../source.ts";

type Options = CommonOptions<"sarif" | "github"> & GateOptions & { readonly ignore?: string[] };

function linesOf({ rule, severity, object, message, file, line, fix }: Finding): Line[] {
  return [
    [
      file === undefined ? "" : `${file}:${line ?? 1}: `,
      tone(SEVERITY_TONES[severity], severity),
      " ",
      tone("bold", formatRef(object)),
      tone("dim", ` [${rule}]`),
    ],
    `  ${message}`,
    ...(fix ? [tone("green", `  Fix: ${fix.title}`)] : []),
  ];
}

export function lintCommand(): Command {
  const command = new FleetCommand("lint")
    .description("find the RBAC mistakes that Kubernetes accepts without a word")
    .option("--ignore <rules>", "leave out these rules (with commas, or repeated)", collectList);
  withSource(withOutput(withGate(withNamespacePatterns(command), "error"), "sarif", "github"));
  withExamples(command, "lint -f deploy/", "lint -f deploy/ --fail-on warning --ignore unused-role -o github");
  return command.action(async (options: Options) => {
    const { state } = await loadQuietly(options, "all");
    const answer = ask(state, "lint", { ignore: options.ignore, namespace: options.namespace });
    reportNotes(notesOnPatterns([state], options.namespace));
    const { items, counts } = answer;
    const { problems } = state.policy.snapshot;
    const reported = new Set(
      (options.namespace === undefined ? answer : ask(state, "lint", {})).items.map(({ message }) => message),
    );
    reportProblems(problems.filter(({ message }) => !reported.has(message)));

    const results = items.map((item) => ({ ...item, about: formatRef(item.object) }));
    if (options.output === "json") await printJson(answer);
    else if (options.output !== "table")
      await printCi(options.output, {
        results,
        rules: LINT_RULES.map(({ name, finds }) => ({
          name,
          title: capitalized(name.replaceAll("-", " ")),
          help: finds,
        })),
        warning: partialWarning(answer),
      });
    else
      print([
        ...items.flatMap(linesOf),
        totalsLine(
          SEVERITIES.map((each) => count(counts[each], each)),
          "finding",
          answer,
        ),
      ]);
    gate(items, options, answer);
  });
}
