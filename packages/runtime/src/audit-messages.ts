import type { Progress } from "@rolegraph/audit";
import type { SnapshotFile } from "@rolegraph/manifests";
import type { QuestionName } from "@rolegraph/questions";
import type { Change, UserError } from "@rolegraph/rbac";

export const LISTS = ["roles", "bindings", "serviceAccounts", "namespaces", "workloads"] as const;

/** A state, as its difference from the one sent before. Copying a whole large cluster would stall the event loop. */
export interface Delta {
  /** With the five lists empty. */
  readonly file: SnapshotFile;
  /** For each list, the numbers of its objects in order. */
  readonly ids: readonly Uint32Array[];
}

/** Objects that the thread does not have yet, by number. They come in batches, before the job whose delta names them. */
export type FreshObjects = readonly (readonly [number, object])[];

export interface Job {
  /** Of the State or, under a change, of the State before it. Absent if the thread has that State already. */
  readonly delta?: Delta;
  readonly change?: Change;
  readonly name: QuestionName;
  readonly params: object;
}

export type Message = Result | { readonly progress: Progress };

export type Result = { readonly json: string } | Pick<UserError, "message" | "hint" | "status">;
