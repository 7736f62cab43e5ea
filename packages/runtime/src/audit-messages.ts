import { type PastRestriction, type LinkReader } from "@rolegraph/sources";
import type { Progress } from "@rolegraph/audit";
import type { SnapshotFile } from "@rolegraph/manifests";
import type { ProposedCall } from "@rolegraph/questions";
import type { Change, Identity, Snapshot, UserError } from "@rolegraph/rbac";
import type { ListDelta } from "./list-delta.ts";

/** The snapshot's lists by name. */
export function listsOf(snapshot: Snapshot | undefined): Map<string, readonly unknown[]> {
  return new Map(
    Object.entries<unknown>({ ...snapshot }).filter((entry): entry is [string, unknown[]] => Array.isArray(entry[1])),
  );
}

/** A state, as its difference from the one sent before. Copying a whole large cluster would stall the event loop. */
export interface Delta {
  /** With its lists empty. */
  readonly file: SnapshotFile;
  readonly lists: ReadonlyMap<string, ListDelta>;
  /** It has nothing to do with the state before. */
  readonly isFirst: boolean;
}

/** Objects that the thread does not have yet, as JSON, which is quicker than cloning. They come in batches, before their job. */
export type FreshObjects = string;

export interface Job extends ProposedCall {
  /** Of the State or, under a change, of the State before it. Absent if the thread has that State already. */
  readonly delta?: Delta;
  readonly change?: Change;
  /** Whose view the State is, for this job alone. */
  readonly viewer?: Identity;
}

export type HistoryJob = { readonly context: string; readonly viewer?: PastRestriction } & (
  | { readonly type: "timeline" | "history"; readonly params: object }
  | { readonly type: "snapshot"; readonly at: number }
  | { readonly type: "question"; readonly at: number; readonly call: ProposedCall }
);

/** The data of a short link to unpack, and perhaps the rights to hold it against. */
export interface LinkJob {
  readonly link: string;
  readonly reader?: LinkReader;
}

export type Message = Result | { readonly progress: Progress };

export type Result = { readonly json: string } | Pick<UserError, "message" | "hint" | "kind">;
