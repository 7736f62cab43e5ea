import { readFileSync } from "node:fs";
import { updateFile } from "@rolegraph/inputs/write-file";
import { ask } from "@rolegraph/questions";
import { UserError } from "@rolegraph/rbac";
import {
  checkComment,
  checkResultLines,
  ciReportOfChecks,
  indented,
  problemLines,
  suiteOfChecks,
  VIOLATIONS_IN_COMMENT,
  VIOLATIONS_SHOWN,
} from "@rolegraph/reports";
import { Option } from "commander";
import type { CommandDefinition, Result } from "../command.ts";
import { collect, type CommonOptions, withOutput, withSource } from "../options.ts";
import { POLICY_SCHEMA } from "../paths.ts";
import { Run } from "../run.ts";

type Options = CommonOptions<"sarif" | "junit" | "markdown" | "github"> & {
  readonly policy?: string[];
  readonly init?: boolean;
  readonly schema?: boolean;
};

async function writeStartingFile(run: Run, options: Options): Promise<Result> {
  const [file = "-", second] = options.policy ?? [];
  if (second !== undefined) throw new UserError("--init writes one file.", "Give --policy once.");
  const { text, ...answer } = ask((await run.load(options, { lists: "rbac" })).state, "starting-policy", {});
  if (file === "-") return { answer, text: () => text };
  await updateFile(file, (content) => {
    if (content) throw new UserError(`${file} exists already, and was left as it is.`, "Name a new file.");
    return text;
  });
  run.warn([`Wrote ${file}. Read its lists, and take out whoever should not be there.`]);
  return { answer };
}

export const command: CommandDefinition<Options> = {
  description: "prove a team's own rules for who may do what, over all requests",
  examples: [
    "check --init --demo > rbac-policy.yaml",
    "check --policy rbac-policy.yaml --demo",
    "check --policy rbac-policy.yaml -o sarif --demo",
  ],
  oneSource: ["init", "schema"],
  flags(each) {
    each
      .option("--policy <file>", "the file of checks; - is standard input (repeatable)", collect)
      .option(
        "--init",
        "write a starting file from who holds the dangerous permissions today, to --policy or standard output",
      )
      .addOption(
        new Option("--schema", "print the policy file's JSON Schema, for editors").conflicts(["init", "policy"]),
      );
    return withSource(withOutput(each, "sarif", "junit", "markdown", "github"));
  },
  async run(run, options) {
    const { output } = options;
    if (options.schema) return { text: () => readFileSync(POLICY_SCHEMA, "utf8") };
    if (options.init) return writeStartingFile(run, options);
    if (!options.policy)
      throw new UserError("No policy file is named.", "Give one with --policy FILE, or start one with --init.");
    const policy = await run.policy(options.policy);
    const each = output === "table" ? VIOLATIONS_SHOWN : output === "markdown" ? VIOLATIONS_IN_COMMENT : undefined;
    const answer = ask((await run.load(options, { isProof: true })).state, "check", { ...policy, each });
    run.warn(problemLines(answer.problems));
    return {
      answer,
      verdict: answer.verdict,
      isGate: true,
      ci: () => ciReportOfChecks(answer),
      junit: () => [suiteOfChecks(answer, run.fleet?.context)],
      lines: () => (output === "markdown" ? indented(checkComment(answer), 0) : checkResultLines(answer)),
    };
  },
};
