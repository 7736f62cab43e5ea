/** What goes into reading manifests, and what comes out. */
import type { Labels, ObjectRef, Snapshot } from "@rolegraph/rbac";
import type { Definition } from "./collect/definitions.ts";
import type { IgnoreRule } from "./config.ts";
import type { FoundGap } from "./gaps.ts";
import type { SnapshotFile } from "./snapshot-file.ts";

export interface ManifestFile {
  readonly name: string;
  readonly text: string;
  /** For a text that a tool built from the file `name`: the line in that file of each line of the text. */
  readonly lines?: readonly number[];
  /** The file, or the folder that was built, as a path below what the user named. By default, `name`. */
  readonly root?: string;
}

export const INPUT_STATES = ["read", "unread", "ignored"] as const;

/** What became of one file or folder. */
export interface InputEntry {
  readonly path: string;
  readonly state: (typeof INPUT_STATES)[number];
  /** Unless it was read. */
  readonly reason?: string;
}

/** What was found beside the files, by whoever walked the folders. */
export interface Surroundings {
  readonly gaps?: readonly FoundGap[];
  /** The paths that were left out. `isClosed`: by rolegraph.yaml. */
  readonly ignored?: readonly { readonly path: string; readonly reason: string; readonly isClosed?: boolean }[];
  /** The paths that were read through a chart or kustomization. */
  readonly built?: readonly string[];
  readonly ignore?: readonly IgnoreRule[];
  /** The folder that the files' `root` is below, as the user calls it. */
  readonly folder?: string;
}

export interface KindCount {
  readonly kind: string;
  readonly count: number;
}

export interface Manifests {
  /** The objects alone, with nothing under them. */
  readonly objects: Snapshot;
  /** The roles and bindings, in the order of the files. */
  readonly order: readonly ObjectRef[];
  /** The roles' annotations, by key. They may hold anything, so no snapshot keeps them. */
  readonly annotations: ReadonlyMap<string, Labels>;
  /** A snapshot file that was among the input. */
  readonly base?: SnapshotFile;
  readonly read: readonly KindCount[];
  readonly ignored: readonly KindCount[];
  readonly inputs: readonly InputEntry[];
  /** Every definition that was read, also those that a later one replaces. */
  readonly definitions: readonly Definition[];
  readonly folder?: string;
}
