/** Describes any source as plain data. `resolveSource` turns the description into what questions are asked about. */
import type { ContextRule, IgnoreRule, ManifestFile, PlanSide } from "@rolegraph/manifests";
import type { ApplyOptions, ObjectRef, OperatorDescription } from "@rolegraph/rbac";
import type { StateOrComparison } from "./comparison.ts";
import type { Layers } from "./state.ts";

/** Files and folders that a port finds, builds and reads. `-` is standard input. */
export interface PathInput {
  readonly paths: readonly string[];
  /** Build the charts and kustomizations among the folders. */
  readonly render?: boolean;
  /** Those of `paths` that are built as kustomizations in any case. */
  readonly kustomize?: readonly string[];
  readonly values?: readonly string[];
  /** Those of the other side of a comparison, which are no gap on this one. */
  readonly otherValues?: readonly string[];
  /** As for helm's `--set`. */
  readonly set?: readonly string[];
  readonly release?: string;
  /** Both as for kustomize. */
  readonly enableHelm?: boolean;
  readonly loadRestrictor?: "LoadRestrictionsRootOnly" | "LoadRestrictionsNone";
  /** Lets the tools reach remote charts and bases. */
  readonly fetch?: boolean;
  /** Patterns for the paths to leave out. */
  readonly exclude?: readonly string[];
  /** The rules of rolegraph.yaml that count, each `path` as an absolute pattern. By default, all of the file that is found. */
  readonly ignore?: readonly IgnoreRule[];
  /** The same for its contexts and operators. */
  readonly contexts?: readonly ContextRule[];
  readonly operators?: readonly OperatorDescription[];
  /** The one of the repository's clusters to read. By default all are read together. */
  readonly context?: string;
  /** `context` is a live cluster's, which the repository need not know by that name. */
  readonly mayLackContext?: boolean;
  /** Read the files as they were at this git revision. */
  readonly revision?: string;
  /** On both sides of a change in git: the revision before it. */
  readonly since?: string;
  readonly planSide?: PlanSide;
  /** A path that is missing or holds no manifest counts as empty, as on one side of a change. */
  readonly mayBeEmpty?: boolean;
}

export type Input = { readonly files: readonly ManifestFile[] } | PathInput;

export interface ManifestInput {
  readonly input: Input;
  /** Where objects that name no namespace go. By default, the namespace of the source under them. */
  readonly defaultNamespace?: string;
}

export interface ProposedChange extends Partial<ManifestInput>, Partial<ApplyOptions> {
  /** Roles and bindings. Text is `KIND/NAME` or `KIND/NAMESPACE/NAME`, and must name an object that exists. */
  readonly deletions?: readonly (string | ObjectRef)[];
}

/** The second side of a comparison: another source, other manifests in the place of the first side's, or the same objects with other member lists or over other defaults. */
export type OtherSide =
  | { readonly source: Source }
  | (ManifestInput & { readonly defaults?: string })
  | { readonly members: Input; readonly userPrefix?: string; readonly groupPrefix?: string }
  | { readonly defaults: string };

/** A whole snapshot that the port of the same name reads. */
export type RemoteSource =
  | { readonly kind: "cluster"; readonly context?: string }
  | { readonly kind: "recorded"; readonly context?: string; readonly at: string }
  | { readonly kind: "link"; readonly data: string }
  | { readonly kind: "short-link"; readonly url: string }
  /** `revision` changes whenever the snapshot at `url` does. */
  | { readonly kind: "server"; readonly url: string; readonly revision?: string };

export type Source =
  | RemoteSource
  | { readonly kind: "nothing" }
  | { readonly kind: "defaults"; readonly version?: string }
  | { readonly kind: "demo"; readonly version?: string }
  | { readonly kind: "snapshot"; readonly input: PathInput }
  | ({ readonly kind: "manifests"; readonly base: Source } & ManifestInput)
  | {
      readonly kind: "members";
      readonly base: Source;
      readonly input: Input;
      readonly userPrefix?: string;
      readonly groupPrefix?: string;
    }
  /** The member lists in a link's `data`. Without it, the sender left them out. */
  | { readonly kind: "shared-members"; readonly base: Source; readonly data?: string }
  | ({ readonly kind: "change"; readonly base: Source } & ProposedChange)
  | { readonly kind: "shared-change"; readonly base: Source; readonly data: string }
  | { readonly kind: "comparison"; readonly base: Source; readonly other: OtherSide }
  /** Lets a caller that keeps its results build on them. */
  | { readonly kind: "resolved"; readonly resolved: ResolvedSource };

/** A source that is read, and not yet indexed. */
export interface ReadSource extends Layers {
  /** The namespace that is meant when none is given. Absent if neither the user nor a context names one. */
  readonly namespace?: string;
  /** What to know about the source, such as that nothing was recorded at the time that was asked for. */
  readonly notes: readonly string[];
}

export interface ResolvedSource {
  readonly about: StateOrComparison;
  /** Under a Comparison, that of the State after. */
  readonly read: ReadSource;
}
