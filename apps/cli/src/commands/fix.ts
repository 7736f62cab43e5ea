import { onProgress, TARGETS, UsageLog } from "@rolegraph/audit";
import { readText } from "@rolegraph/inputs";
import { writeAll } from "@rolegraph/inputs/write-file";
import { patchOf, type Rewritten } from "@rolegraph/manifests";
import { ask } from "@rolegraph/questions";
import { count, joinWords, unique, UserError } from "@rolegraph/rbac";
import { fixLines, indented, type Line, scriptOf, tone } from "@rolegraph/reports";
import { Option } from "commander";
import { AUDIT_LOG_FORMATS, readLogs } from "../audit-logs.ts";
import type { CommandDefinition } from "../command.ts";
import { namedForGit, rewriteFiles } from "../fix-files.ts";
import { collect, collectList, type CommonOptions, withOutput, withSource } from "../options.ts";

type Options = CommonOptions<"patch" | "commands"> & {
  readonly target?: string;
  readonly policy?: string[];
  readonly baseline?: string;
  readonly skip?: string[];
  readonly write?: boolean;
};

function byHandLines({ unmade }: Rewritten): Line[] {
  const texts = unique(unmade.map(({ instead }) => instead));
  return texts.length > 0
    ? [
        tone("yellow", "No file could take these edits. Make them yourself:"),
        ...texts.flatMap((each) => indented(each, 2)),
      ]
    : [];
}

export const command: CommandDefinition<Options> = {
  description: "plan the edits that close every way to a target, or every violation of a policy, and make them",
  examples: ["fix --demo", "fix --target cluster-admin --demo"],
  flags(each) {
    each
      .addOption(
        new Option(
          "--target <name>",
          "close the ways to this target (default: to each of high or medium severity)",
        ).choices(Object.keys(TARGETS)),
      )
      .addOption(
        new Option("--policy <file>", "end the violations of these checks (repeatable)")
          .argParser(collect)
          .conflicts(["target", "baseline"]),
      )
      .option("--baseline <file>", "leave open the paths that this baseline accepts")
      .option(
        "--audit-log <file>",
        `say which logged requests each edit would have refused: ${AUDIT_LOG_FORMATS}`,
        collect,
      )
      .option("--skip <ids>", "leave out these edits (with commas, or repeated)", collectList)
      .option("--write", "make the edits in the files: in all of them, or in none");
    return withSource(withOutput(each, "patch", "commands"));
  },
  async run(run, options) {
    const { target, skip, output, write, context } = options;
    const [startedAt, isForFiles] = [Date.now(), write === true || output === "patch"];
    if (run.fleet && (isForFiles || output === "commands"))
      throw new UserError(
        "Edits are made for one cluster at a time, and this source has several.",
        "Pick one with --context.",
      );
    const policy = options.policy && (await run.policy(options.policy));
    const baseline = options.baseline === undefined ? undefined : readText(options.baseline);
    const { state, comparison, manifests } = await run.load(options);
    if (isForFiles && (!options.filename || !manifests || comparison))
      throw new UserError(
        "There are no files to edit.",
        "Give the manifests with -f, and no --change. For a cluster, -o commands prints what to run.",
      );
    if (output === "commands" && !state.policy.snapshot.fromCluster)
      throw new UserError("Commands are for a live cluster, and this source is not one.", "Use -o patch or --write.");
    const auditLog = options.auditLog && (await readLogs(run, options.auditLog, new UsageLog(true)));
    onProgress(({ stage, done, total }) => run.showProgress(`${stage}: ${done} of ${total}`));
    const answer = ask(
      state,
      "fix",
      { target, ...policy, baseline, skip, operations: true, kubeContext: run.cluster?.name ?? context },
      { auditLog },
    );
    run.showProgress("");
    run.note(answer.notes);
    const { operations = [], commands } = answer;
    const rewritten = manifests && options.filename ? rewriteFiles(operations, manifests) : { files: [], unmade: [] };
    const isWhole = rewritten.unmade.length === 0 && commands.length === 0;
    if (isForFiles)
      run.warn([
        ...byHandLines(rewritten),
        ...(commands.length > 0 ? ["Some objects are only in the cluster. -o commands prints their edits."] : []),
      ]);
    if (write) {
      if (!isWhole)
        throw new UserError(
          "Not every edit can be made in the files, so none was.",
          "Leave those out with --skip, or take the rest from -o patch.",
        );
      writeAll(rewritten.files, startedAt);
      if (rewritten.files.length > 0)
        run.warn([
          `Wrote ${count(rewritten.files.length, "file")}: ${joinWords(
            rewritten.files.map(({ name }) => name),
            5,
          )}.`,
        ]);
    }
    if (output === "commands") return { answer, lines: () => scriptOf(answer) };
    if (output === "patch") {
      const { folder, files } = namedForGit(rewritten.files);
      if (folder !== undefined) run.note([`Apply the patch in ${folder}.`]);
      return { answer, verdict: isWhole ? undefined : "unknown", text: () => patchOf(files) };
    }
    const next =
      commands.length > 0
        ? "-o commands prints what to run, with its undo."
        : "-o patch prints the edits for git apply, and --write makes them.";
    const hint =
      operations.length > 0 && !write && !options.demo
        ? ["", ...byHandLines(rewritten), tone("dim", `${next} --skip ID leaves one out.`)]
        : [];
    return { answer, lines: () => [...fixLines(answer), ...hint] };
  },
};
