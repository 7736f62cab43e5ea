/** What goes into reading manifests, and what comes out. */
import type { Deployer, Labels, ObjectRef, OperatorDescription, Problem, Snapshot } from "@rolegraph/rbac";
import type { Definition } from "./collect/definitions.ts";
import type { IgnoreRule } from "./config.ts";
import type { FoundGap } from "./gaps.ts";
import type { SnapshotFile } from "./snapshot-file.ts";
import type { PlanSide } from "./terraform/plan.ts";
import type { Document } from "./text/document.ts";
import type { ParsedTexts } from "./text/parsed-texts.ts";

export interface ManifestFile {
  readonly name: string;
  readonly text: string;
  /** For a text that a tool built from the file `name`: the line in that file of each line of the text. */
  readonly lines?: readonly number[];
  /** The file, or the folder that was built, as a path below what the user named. By default, `name`. */
  readonly root?: string;
  /** Objects that are parsed already, with their places in the file `name`. They stand for the text. */
  readonly objects?: readonly Document[];
  readonly via?: Deployer;
  /** Its variables have been substituted, so what looks like one is text. */
  readonly isSubstituted?: boolean;
  /** Nothing is known to deploy it, as a chart with the values of its tests. A change is also judged without such files. */
  readonly isSpare?: boolean;
  /** The clusters that get it, where those of a repository are read together. A change is also judged in each alone. */
  readonly contexts?: readonly string[];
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
  readonly operators?: readonly OperatorDescription[];
  /** The folder that the files' `root` is below, as the user calls it. */
  readonly folder?: string;
  readonly problems?: readonly Problem[];
  readonly parsed?: ParsedTexts;
  /** Which side of a Terraform plan is read. By default, the one after it. */
  readonly planSide?: PlanSide;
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
  /** What the Terraform plans among the files destroy. */
  readonly deletions: readonly ObjectRef[];
  readonly folder?: string;
}
