/** From the source flags to the description of a source. */
import { UserError } from "@rolegraph/rbac";
import type { Input, PathInput, Source } from "@rolegraph/sources";
import type { SourceOptions } from "./options.ts";

export function isDefaultsAlone({ defaults, filename, demo, context, kubeconfig, base, at }: SourceOptions): boolean {
  return Boolean(defaults) && (filename ?? demo ?? context ?? kubeconfig ?? base ?? at) === undefined;
}

export function inputOf(paths: readonly string[], options: SourceOptions): PathInput {
  const { render, kustomize, values, set, release, enableHelm, loadRestrictor, exclude, fetch, context, base } =
    options;
  if ((values ?? set ?? release) !== undefined && !render)
    throw new UserError(
      "--values, --set and --release are for charts, which are built only on request.",
      "Add --render.",
    );
  // Over a live cluster, the context is the kubeconfig's.
  const mayLackContext = base === "cluster" || !options.filename;
  return {
    paths,
    render,
    kustomize,
    values,
    set,
    release,
    enableHelm,
    loadRestrictor,
    exclude,
    fetch,
    context,
    mayLackContext,
  };
}

/** The inputs that the source's manifests come from: one, or the two sides of a comparison. */
export function sidesOf(source: Source): PathInput[] {
  const own =
    source.kind === "manifests"
      ? source.input
      : source.kind === "comparison" && "input" in source.other
        ? source.other.input
        : undefined;
  return [...("base" in source ? sidesOf(source.base) : []), ...(own && "paths" in own ? [own] : [])];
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
  if (context !== undefined && !filename) throw new UserError("Both a snapshot and a context are given.", "Drop one.");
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
  const input = change && { ...inputOf(change, options), mayLackContext: true };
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
