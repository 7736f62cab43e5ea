/** The flags that name the two sides of `diff`, and the source that they describe. */
import { CURRENT_DEFAULTS } from "@rolegraph/defaults";
import type { Config } from "@rolegraph/manifests";
import { UserError } from "@rolegraph/rbac";
import type { Input, OtherSide, PathInput, Source } from "@rolegraph/sources";
import { Command, Option } from "commander";
import { collect, defaultsVersion, type SourceOptions } from "./options.ts";
import { baseOf, inputOf, objectsOf, sourceOf, stateSourceOf } from "./source.ts";

export interface SideOptions extends SourceOptions {
  readonly to?: readonly string[];
  readonly toMembers?: readonly string[];
  readonly toValues?: readonly string[];
  readonly toContext?: string;
  readonly toDefaults?: string;
  readonly toAt?: string;
  readonly since?: string;
  readonly pending?: boolean;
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
      new Option(
        "--pending",
        "for hooks: as --since, from before the staged change or else from where the branch began",
      ).conflicts([...others, "since", "to", "toContext", "demo"]),
    )
    .addOption(
      new Option("--to <path>", "compare with these manifests or this snapshot as a whole (repeatable)")
        .argParser(collect)
        .conflicts(others),
    )
    .addOption(
      new Option(
        "--to-values <file>",
        "with --render: the charts' values on the other side, in the place of --values (repeatable)",
      )
        .argParser(collect)
        .conflicts([...others, "toContext", "toAt"]),
    )
    .addOption(
      new Option(
        "--to-members <file>",
        "compare with these member lists or exports, in the place of --members (repeatable)",
      )
        .argParser(collect)
        .conflicts([...others, "to", "since", "pending", "toValues", "toContext", "toAt"]),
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

/** The rules of rolegraph.yaml by which each side is read. */
export interface SideConfigs {
  readonly before: Config;
  readonly after: Config;
}

/** Whether the flags name no second side, so that only a Terraform plan among the files can give one. */
export function isPlanAlone({
  filename,
  change,
  delete: deletions,
  since,
  to,
  toValues,
  toMembers,
  toContext,
  toAt,
  toDefaults,
}: SideOptions): boolean {
  return (
    filename !== undefined &&
    (change ?? deletions ?? since ?? to ?? toValues ?? toMembers ?? toContext ?? toAt ?? toDefaults) === undefined
  );
}

export function comparedSourceOf(options: SideOptions, configs?: SideConfigs): Source {
  const {
    since,
    to,
    toValues,
    toContext,
    toAt,
    toDefaults: defaults,
    filename = [],
    defaultNamespace,
    values,
  } = options;
  const compared = (base: Source, other: OtherSide): Source => ({ kind: "comparison", base, other });
  const between = (first: Input | undefined, input: PathInput): Source =>
    compared(stateSourceOf(options, first), { input, defaultNamespace, defaults });
  if (options.toMembers)
    return compared(stateSourceOf(options), {
      members: { paths: options.toMembers },
      userPrefix: options.userPrefix,
      groupPrefix: options.groupPrefix,
    });
  if (toValues && filename.length === 0)
    throw new UserError("--to-values is for charts, and none is named.", "Give them with -f FOLDER --render.");
  // With values for the second side alone, the first has the charts' own.
  const before = (): PathInput => ({
    ...inputOf(filename, toValues ? { ...options, values: values ?? [] } : options),
    otherValues: toValues,
    ...configs?.before,
  });
  const after = (paths: readonly string[]): PathInput => ({
    ...inputOf(paths, { ...options, values: toValues ?? values }),
    otherValues: toValues && values,
    ...configs?.after,
  });
  if (since !== undefined) {
    if (filename.length === 0 || filename.includes("-"))
      throw new UserError("--since compares files in a git repository.", "Name them with -f PATH or -k FOLDER.");
    return between(
      { ...before(), since, mayBeEmpty: true, revision: since },
      { ...after(filename), since, mayBeEmpty: true },
    );
  }
  // With --base alone, the base is the first side, and the manifests of the second lie over it.
  if (to ?? toValues)
    return between(
      options.filename ? before() : options.base === undefined ? undefined : { files: [] },
      after(to ?? filename),
    );
  if (isPlanAlone(options)) return between({ ...before(), planSide: "before" }, before());
  if (
    toContext !== undefined &&
    toAt === undefined &&
    options.filename &&
    options.context !== undefined &&
    options.base !== "cluster"
  )
    return between(before(), { ...before(), context: toContext });
  if (defaults !== undefined)
    return compared(stateSourceOf({ ...options, defaults: options.defaults ?? CURRENT_DEFAULTS }), { defaults });
  if (toAt !== undefined)
    return compared(stateSourceOf(options), {
      source: objectsOf({ ...options, context: toContext ?? options.context, at: toAt }),
    });
  if (toContext === undefined) return sourceOf(options);
  return compared(stateSourceOf(options), { source: baseOf({ context: toContext, at: options.at }) });
}
