import type { Progress } from "@rolegraph/audit";
import type { SnapshotFile } from "@rolegraph/manifests";
import type { ProposedCall } from "@rolegraph/questions";
import type { Change, Identity, UserError } from "@rolegraph/rbac";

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

export interface Job extends ProposedCall {
  /** Of the State or, under a change, of the State before it. Absent if the thread has that State already. */
  readonly delta?: Delta;
  readonly change?: Change;
  /** Whose view the State is, for this job alone. */
  readonly viewer?: Identity;
}

export type Message = Result | { readonly progress: Progress };

export type Result = { readonly json: string } | Pick<UserError, "message" | "hint" | "status">;
