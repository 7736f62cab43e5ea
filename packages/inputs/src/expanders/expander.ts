import type { ManifestFile } from "@rolegraph/manifests";
import type { RenderTarget } from "@rolegraph/sources";

/** A file or folder among the inputs. */
export interface InputPath {
  /** Where it is on disk. */
  readonly path: string;
  /** What the user calls it, which places and messages show. */
  readonly name: string;
}

export interface ExpandOptions extends RenderTarget {
  readonly values: readonly string[];
  readonly release?: string;
}

/** Turns a folder that is not plain manifests into manifests, with the user's own tool. */
export interface Expander {
  readonly name: string;
  claims(folder: string): boolean;
  /** Whether the folder below one that it claims may be another input. */
  mayHoldInput(below: string): boolean;
  /** Of the folders that it claims, those that reach a cluster by themselves. By default, all. */
  roots?(folders: readonly string[]): string[];
  expand(folder: InputPath, options: ExpandOptions): ManifestFile[];
}
