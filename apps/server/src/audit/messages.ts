import type { SnapshotFile } from "@rolegraph/manifests";
import type { QuestionName } from "@rolegraph/questions";

export const LISTS = ["roles", "bindings", "serviceAccounts", "namespaces", "workloads"] as const;

/** A state, as its difference from the one sent before. Copying a whole large cluster would stall the event loop. */
export interface Delta {
  /** With the five lists empty. */
  readonly file: SnapshotFile;
  /** For each list, the numbers of its objects in order. */
  readonly ids: readonly Uint32Array[];
  readonly fresh: ReadonlyMap<number, object>;
}

export interface Job {
  readonly delta?: Delta;
  readonly name: QuestionName;
  readonly params: object;
}

export type Result =
  { readonly json: string } | { readonly status: number; readonly message: string; readonly hint: string };
