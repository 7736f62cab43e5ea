import { readFileSync, writeFileSync } from "node:fs";
import { ask, startingPolicyOf } from "@rolegraph/questions";
import { UserError } from "@rolegraph/rbac";
import {
  checkComment,
  ciReportOfChecks,
  hasPolicyError,
  toJunit,
  verdictOfChecks,
  VIOLATIONS_IN_COMMENT,
} from "@rolegraph/reports";
import { Command, Option } from "commander";
import { codeOf, EXIT, unwritable } from "../failure.ts";
import { FleetCommand } from "../fleet/command.ts";
import { contextRun } from "../fleet/run.ts";
import { collect, type CommonOptions, withExamples, withOutput, withSource } from "../options.ts";
import { checkLines, VIOLATIONS_SHOWN } from "../output/checks.ts";
import { printCi } from "../output/ci.ts";
import { conclude, reportProblems } from "../output/problems.ts";
import { write } from "../output/stdout.ts";
import { print, printJson, printText, tone, warn } from "../output/terminal.ts";
import { POLICY_SCHEMA } from "../paths.ts";
import { readPolicies } from "../policy.ts";
import { load, refuseSecondStdin } from "../source.ts";

type Options = CommonOptions<"sarif" | "junit" | "markdown" | "github"> & {
  readonly policy?: string[];
  readonly init?: boolean;
  readonly schema?: boolean;
};

async function writeStartingFile(options: Options): Promise<void> {
  const [file = "-", second] = options.policy ?? [];
  if (second !== undefined) throw new UserError("--init writes one file.", "Give --policy once.");
  const { state } = await load(options);
  const { text, ...read } = startingPolicyOf(state);
  conclude(read);
  if (file === "-") return write(text);
  try {
    writeFileSync(file, text, { flag: "wx" });
  } catch (error) {
    throw codeOf(error) === "EEXIST"
      ? new UserError(`${file} exists already, and was left as it is.`, "Name a new file.")
      : unwritable(file, error);
  }
  warn([`Wrote ${file}. Read its lists, and take out whoever should not be there.`]);
}

export function checkCommand(): Command {
  const command = new FleetCommand("check")
    .description("prove a team's own rules for who may do what, over all requests")
    .option("--policy <file>", "the file of checks; - is standard input (repeatable)", collect)
    .option(
      "--init",
      "write a starting file from who holds the dangerous permissions today, to --policy or standard output",
    )
    .addOption(
      new Option("--schema", "print the policy file's JSON Schema, for editors").conflicts(["init", "policy"]),
    );
  withSource(withOutput(command, "sarif", "junit", "markdown", "github"));
  withExamples(
    command,
    "check --init -f deploy/ > rbac-policy.yaml",
    "check --policy rbac-policy.yaml -f deploy/",
    "check --policy rbac-policy.yaml --render -f charts/ -o sarif",
  );
  return command.action(async (options: Options) => {
    const { output } = options;
    if (options.schema) return write(readFileSync(POLICY_SCHEMA, "utf8"));
    if (options.init) return writeStartingFile(options);
    if (!options.policy)
      throw new UserError("No policy file is named.", "Give one with --policy FILE, or start one with --init.");
    refuseSecondStdin(options.policy, options.filename, options.change);
    const policy = await readPolicies(options.policy);
    const { state } = await load(options, "all");
    const answer = ask(state, "check", {
      ...policy,
      each: output === "table" ? VIOLATIONS_SHOWN : output === "markdown" ? VIOLATIONS_IN_COMMENT : undefined,
    });
    const { checks, items } = answer;
    reportProblems(answer.problems);
    const isViolated = checks.some(({ verdict }) => verdict === "violated");
    conclude(answer, isViolated ? EXIT.no : answer.partial || hasPolicyError(answer) ? EXIT.unanswered : EXIT.ok);
    if (output === "json") return printJson(answer);
    const run = contextRun.getStore();
    if (run && output === "junit") return void (run.checks = answer);
    if (output === "junit" || output === "markdown")
      return printText(output === "junit" ? toJunit(answer) : checkComment(answer));
    if (output !== "table") return printCi(output, ciReportOfChecks(answer));
    print([
      ...checks.flatMap((check) => checkLines(check, items, check.violations)),
      tone("bold", verdictOfChecks(answer)),
    ]);
  });
}
