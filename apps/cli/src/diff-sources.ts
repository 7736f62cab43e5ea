/** The flags that name the two sides of `diff`, and the source that they describe. */
import { CURRENT_DEFAULTS } from "@rolegraph/defaults";
import type { IgnoreRule } from "@rolegraph/manifests";
import { UserError } from "@rolegraph/rbac";
import type { OtherSide, Source } from "@rolegraph/sources";
import { Command, Option } from "commander";
import { collect, defaultsVersion, type SourceOptions } from "./options.ts";
import { baseOf, inputOf, objectsOf, sourceOf, stateSourceOf } from "./source.ts";

export interface SideOptions extends SourceOptions {
  readonly to?: readonly string[];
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

export function comparedSourceOf(
  options: SideOptions,
  ignore?: { readonly before: readonly IgnoreRule[]; readonly after: readonly IgnoreRule[] },
): Source {
  const { since, to, toContext, toAt, toDefaults: defaults, filename = [], defaultNamespace } = options;
  const compared = (base: Source, other: OtherSide): Source => ({ kind: "comparison", base, other });
  if (since !== undefined) {
    if (filename.length === 0 || filename.includes("-"))
      throw new UserError("--since compares files in a git repository.", "Name them with -f PATH or -k FOLDER.");
    const input = { ...inputOf(filename, options), mayBeEmpty: true };
    return compared(stateSourceOf(options, { ...input, revision: since, ignore: ignore?.before }), {
      input: { ...input, ignore: ignore?.after },
      defaultNamespace,
      defaults,
    });
  }
  if (to) {
    // With --base alone, the base is the first side, and the manifests of the second lie over it.
    const none = options.base === undefined ? undefined : { files: [] };
    const first = options.filename ? { ...inputOf(filename, options), ignore: ignore?.before } : none;
    return compared(stateSourceOf(options, first), {
      input: { ...inputOf(to, options), ignore: ignore?.after },
      defaultNamespace,
      defaults,
    });
  }
  if (defaults !== undefined)
    return compared(stateSourceOf({ ...options, defaults: options.defaults ?? CURRENT_DEFAULTS }), { defaults });
  if (toAt !== undefined)
    return compared(stateSourceOf(options), {
      source: objectsOf({ ...options, context: toContext ?? options.context, at: toAt }),
    });
  if (toContext === undefined) return sourceOf(options);
  return compared(stateSourceOf(options), { source: baseOf({ context: toContext, at: options.at }) });
}
