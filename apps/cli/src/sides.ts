/** The two States that `diff` compares. */
import { existsSync, readFileSync } from "node:fs";
import { CURRENT_DEFAULTS } from "@rolegraph/defaults";
import { requireComparison } from "@rolegraph/questions";
import { UserError } from "@rolegraph/rbac";
import { Revision } from "@rolegraph/render";
import { buildState, type Comparison } from "@rolegraph/sources";
import { Command, Option } from "commander";
import { collect, defaultsVersion, type SourceOptions } from "./options.ts";
import { load } from "./source.ts";

export interface SideOptions extends SourceOptions {
  readonly to?: readonly string[];
  readonly toContext?: string;
  readonly toDefaults?: string;
  readonly toAt?: string;
  readonly since?: string;
  readonly policy?: readonly string[];
}

export function withSides(command: Command): Command {
  const others = ["change", "delete"];
  return command
    .addOption(
      new Option("--since <ref>", "compare the files at this git revision with the files as they are now").conflicts([
        ...others,
        "to",
        "toContext",
        "demo",
      ]),
    )
    .addOption(
      new Option("--to <path>", "compare with these manifests or this snapshot as a whole (repeatable)")
        .argParser(collect)
        .conflicts(others),
    )
    .addOption(new Option("--to-context <name>", "compare with another context").conflicts([...others, "to"]))
    .addOption(
      new Option("--to-at <time>", "with --at: compare with the state that was recorded at this time").conflicts([
        ...others,
        "to",
      ]),
    )
    .addOption(
      new Option(
        "--to-defaults <version>",
        "compare with the manifests over this Kubernetes version, as after an upgrade",
      )
        .argParser(defaultsVersion)
        .conflicts([...others, "toContext"]),
    );
}

function textOf(file: string | undefined): string | undefined {
  return file !== undefined && existsSync(file) ? readFileSync(file, "utf8").replaceAll("\r", "") : undefined;
}

async function sinceRevision(options: SideOptions, ref: string): Promise<Comparison & { warnings: string[] }> {
  const { filename = [], values = [], policy = [] } = options;
  if (filename.length === 0 || filename.includes("-"))
    throw new UserError("--since compares files in a git repository.", "Name them with -f PATH or -k FOLDER.");
  const policies = policy.filter((file) => file !== "-");
  const revision = new Revision(
    ref,
    [...filename, ...values, ...policies],
    options.render === true || options.kustomize !== undefined,
  );
  const lost = filename.find((given) => !existsSync(given) && !existsSync(revision.pathOf(given) ?? given));
  if (lost !== undefined) throw new UserError(`${lost} does not exist, and did not at ${ref}.`, "Check the path.");
  const before = await load({ ...options, revision, mayBeEmpty: true }, "all");
  const after = await load({ ...options, defaults: options.toDefaults ?? options.defaults, mayBeEmpty: true }, "all");
  if (
    [before, after].every(
      ({ state: { input } }) =>
        input &&
        !input.hasSnapshot &&
        input.read.length + input.ignored.filter(({ kind }) => kind !== "not Kubernetes").length === 0,
    )
  )
    throw new UserError(
      `No Kubernetes object could be read from ${filename.join(", ")}, now or at ${ref}.`,
      "Check the path. Charts and kustomizations take --render.",
    );
  // A change could pass by weakening the very checks that judge it.
  const edited = policies.filter((file) => ![undefined, textOf(file)].includes(textOf(revision.pathOf(file))));
  return {
    before: before.state,
    after: after.state,
    warnings: edited.map((file) => `This change also edits ${file}, and is judged by the new text.`),
  };
}

export async function comparisonOf(options: SideOptions): Promise<Comparison & { warnings?: string[] }> {
  const { since, to, toContext, toDefaults } = options;
  if (since !== undefined) return sinceRevision(options, since);
  if (toDefaults !== undefined && !to) {
    // The manifests are read once, as standard input demands.
    const { state } = await load({ ...options, defaults: options.defaults ?? CURRENT_DEFAULTS }, "all");
    if (state.file.defaults === undefined)
      throw new UserError("These objects lie over no version's defaults.", "Give manifests, without --no-defaults.");
    return { before: state, after: await buildState({ base: { ...state.file, defaults: toDefaults } }) };
  }
  const { state, comparison } = await load(options, "all");
  if (options.toAt !== undefined)
    return {
      before: state,
      after: (await load({ ...options, context: toContext ?? options.context, at: options.toAt }, "all")).state,
    };
  if (!to && toContext === undefined) return requireComparison(comparison);
  // Manifests on the other side lie over the same base, or the base itself would show as a difference.
  const [base, context] = to
    ? [options.base, options.base === "cluster" ? options.context : undefined]
    : [undefined, toContext];
  const defaults = to ? (toDefaults ?? options.defaults) : undefined;
  return {
    before: state,
    after: (
      await load(
        {
          ...options,
          demo: false,
          filename: to,
          base,
          context,
          defaults,
          isSnapshot: false,
          ...(base !== "cluster" && to && { at: undefined, dataDir: undefined }),
        },
        "all",
      )
    ).state,
  };
}
