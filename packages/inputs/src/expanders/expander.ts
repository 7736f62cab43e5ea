import type { FoundGap, ManifestFile } from "@rolegraph/manifests";
import type { RenderTarget } from "@rolegraph/sources";
import type { Tree } from "../tree.ts";

/** A file or folder among the inputs. */
export interface InputPath {
  /** Where it is on disk. */
  readonly path: string;
  /** What the user calls it, which places and messages show. */
  readonly name: string;
  /** As for a ManifestFile: the path below what the user named. */
  readonly root: string;
}

export interface ExpandOptions extends RenderTarget {
  /** Absent if the user gave none. Empty if those that were given do not exist at the revision. */
  readonly values?: readonly string[];
  readonly release?: string;
  readonly fetch?: boolean;
  /** The resources that the cluster serves, as `apps/v1/Deployment`. */
  readonly apiVersions: readonly string[];
}

export type BuildGap = Omit<FoundGap, "root">;

export interface Expansion {
  readonly files: readonly ManifestFile[];
  readonly gaps: readonly BuildGap[];
  /** Those of the build's `uses` that are to be read as any other file after all. */
  readonly unused?: readonly string[];
}

/** One folder that a tool turns into manifests. Its paths are real ones. */
export interface Build {
  /** The files that it reads. */
  readonly uses: ReadonlySet<string>;
  /** The folders, at any depth, that reach a cluster through this build and are not built by themselves. */
  readonly includes: ReadonlySet<string>;
  /** Whether it only means something inside another build. */
  readonly isPart?: boolean;
  /** The chart's name, and the paths into a file of values that decide its RBAC objects. */
  decidingValues?(): { readonly name: string; readonly paths: readonly (readonly string[])[] };
  /** What can be said without starting the tool. */
  withoutTool(): Expansion;
  /** Throws a ToolFailure if the tool cannot build it. */
  expand(): Expansion;
  /** The gap that stands for the whole, if the tool has failed. */
  failed(): BuildGap;
}

/** Turns a folder that is not plain manifests into manifests, with the user's own tool. */
export interface Expander {
  /** Whether a file of this name makes its folder one to build. */
  claims(fileName: string): boolean;
  /** Starts no tool. The folder's `path` is real. */
  open(folder: InputPath, tree: Tree, options: ExpandOptions): Build;
}
