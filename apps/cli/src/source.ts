/** From the source flags to the description of a source. */
import { UserError } from "@rolegraph/rbac";
import type { Input, PathInput, Source } from "@rolegraph/sources";
import type { SourceOptions } from "./options.ts";

export function isDefaultsAlone({ defaults, filename, demo, context, kubeconfig, base, at }: SourceOptions): boolean {
  return Boolean(defaults) && (filename ?? demo ?? context ?? kubeconfig ?? base ?? at) === undefined;
}

export function inputOf(
  paths: readonly string[],
  { render, kustomize, values, release, exclude, fetch }: SourceOptions,
): PathInput {
  if ((values ?? release) !== undefined && !render)
    throw new UserError("--values and --release are for charts, which are built only on request.", "Add --render.");
  return { paths, render, kustomize, values, release, exclude, fetch };
}

/** What lies under the manifests of -f or, without any, is itself the source. */
export function baseOf(options: SourceOptions): Source {
  const { filename, base, context, at, defaults } = options;
  if (options.dataDir !== undefined && at === undefined)
    throw new UserError("--data-dir holds the past, and no time is named.", "Add --at TIME, or drop --data-dir.");
  const isCluster = !options.demo && (base === undefined ? !filename : base === "cluster");
  if (at !== undefined && !isCluster)
    throw new UserError(
      "--at names a recorded state, and -f or --demo another source.",
      "Drop one, or add --base cluster to lay the manifests over the recorded state.",
    );
  if (options.demo) return { kind: "demo", version: defaults || undefined };
  if (defaults && !isDefaultsAlone(options) && (!filename || base !== undefined))
    throw new UserError(
      "--defaults names the version under manifests, and a cluster or a snapshot has its own roles.",
      "Give manifests with -f and no --base, or drop --defaults.",
    );
  if (isCluster && !defaults)
    return at === undefined ? { kind: "cluster", context } : { kind: "recorded", context, at };
  if (context !== undefined)
    throw new UserError(
      "Both manifests and a context are given.",
      "Add --base cluster to lay the manifests over that cluster, or drop one.",
    );
  if (base !== undefined) return { kind: "snapshot", input: { paths: [base] } };
  return defaults === false ? { kind: "nothing" } : { kind: "defaults", version: defaults };
}

/** The base with its manifests. `input` takes the place of those of -f. */
export function objectsOf(options: SourceOptions, input?: Input): Source {
  const { filename, defaultNamespace } = options;
  const [base, own] = [baseOf(options), input ?? (filename && inputOf(filename, options))];
  return own ? { kind: "manifests", base, input: own, defaultNamespace } : base;
}

export function withMemberFlags(base: Source, { members, userPrefix, groupPrefix }: SourceOptions): Source {
  if (members) return { kind: "members", base, input: { paths: members }, userPrefix, groupPrefix };
  if ((userPrefix ?? groupPrefix) === undefined) return base;
  throw new UserError("A prefix goes before the names of a member list, and none is given.", "Add --members FILE.");
}

/** The source before any proposed change. */
export function stateSourceOf(options: SourceOptions, input?: Input): Source {
  return withMemberFlags(objectsOf(options, input), options);
}

export function sourceOf(options: SourceOptions): Source {
  const { change, delete: deletions, method, removeExtraPermissions, removeExtraSubjects, defaultNamespace } = options;
  if ((removeExtraPermissions ?? removeExtraSubjects) && method !== "reconcile")
    throw new UserError(
      "Only reconciling leaves extra permissions and subjects in place.",
      "Add --method reconcile, or drop the --remove-extra flags.",
    );
  const base = stateSourceOf(options);
  if (!change && !deletions) return base;
  const input = change && inputOf(change, options);
  return {
    kind: "change",
    base,
    input,
    deletions,
    defaultNamespace,
    method,
    removeExtraPermissions,
    removeExtraSubjects,
  };
}
