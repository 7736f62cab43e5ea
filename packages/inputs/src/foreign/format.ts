import type { FoundGap, ManifestFile } from "@rolegraph/manifests";
import type { Premise } from "../repository.ts";

/** A file that is no manifest, and that no build uses. */
export interface OtherFile {
  /** On disk. */
  readonly path: string;
  /** For places. */
  readonly name: string;
  /** As in a FoundGap. */
  readonly root: string;
}

/** A kind of file that Rolegraph does not evaluate. */
export interface Format {
  /** For a file's name without its folder. */
  readonly fileName: RegExp;
  /** Gets all files of the format at once, since they refer to each other. */
  gapsOf(files: readonly OtherFile[]): FoundGap[];
}

export interface OtherContent {
  /** The objects that are spelt out in them. */
  readonly files: readonly ManifestFile[];
  /** Those of the modules that others call, as they would be by themselves. */
  readonly called: readonly ManifestFile[];
  readonly gaps: readonly FoundGap[];
  readonly premises: readonly Premise[];
}

export function gapOfFile(
  { name, root }: OtherFile,
  details: Pick<FoundGap, "reason" | "hint" | "content"> & Partial<FoundGap>,
): FoundGap {
  return { type: "unexpanded", root, source: { file: name, line: 1 }, ...details };
}
