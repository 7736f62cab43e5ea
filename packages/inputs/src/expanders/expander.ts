import type { FoundGap, Json, ManifestFile, Place } from "@rolegraph/manifests";
import type { PathInput, RenderTarget } from "@rolegraph/sources";
import type { ToolFailure } from "../tool.ts";
import type { Toolbox } from "../toolbox.ts";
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

/** The files of one repository at one revision. */
export interface Checkout {
  readonly tree: Tree;
  /** Takes a real path. */
  locate(file: string): InputPath;
}

/** The content of a file of values, and the file if there is one. */
export interface ValuesText {
  readonly text: string;
  readonly real?: string;
}

export interface ExpandOptions
  extends RenderTarget, Pick<PathInput, "release" | "set" | "fetch" | "enableHelm" | "loadRestrictor"> {
  readonly toolbox: Toolbox;
  /** Absent if the user gave none. Empty if those that were given do not exist at the revision. */
  readonly values?: readonly ValuesText[];
  /** The resources that the cluster serves, as `apps/v1/Deployment`. */
  readonly apiVersions: readonly string[];
}

export interface BuildGap extends Omit<FoundGap, "root"> {
  /** A file of values. The gap lapses if any release takes it. */
  readonly unlessUsed?: string;
}

/** An object that a tool has built, and the place that it came from. */
export interface BuiltObject {
  readonly value: Json;
  readonly file: string;
  readonly place: Place;
}

export interface Expansion {
  readonly files: readonly ManifestFile[];
  readonly gaps: readonly BuildGap[];
  /** Those of the build's `uses` that are to be read as any other file after all. */
  readonly unused?: readonly string[];
  /** Why a file is left out. */
  readonly ignored?: string;
  /** Why the tool built nothing, in its own words. A gap stands for the whole. */
  readonly failure?: ToolFailure;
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
  expand(): Promise<Expansion>;
}

/** Turns a folder that is not plain manifests into manifests, with the user's own tool. */
export interface Expander {
  /** Whether a file of this name makes its folder one to build. */
  claims(fileName: string): boolean;
  /** Starts no tool. The folder's `path` is real. */
  open(folder: InputPath, checkout: Checkout, options: ExpandOptions): Build;
}

/** A file for each run of objects from one place. */
export function filesOfObjects(objects: readonly BuiltObject[]): ManifestFile[] {
  const files: (ManifestFile & { objects: NonNullable<ManifestFile["objects"]>[number][] })[] = [];
  for (const { file, value, place } of objects) {
    if (files.at(-1)?.name !== file) files.push({ name: file, text: "", lines: [], objects: [] });
    files.at(-1)?.objects.push({ value, place, remarks: [] });
  }
  return files;
}
