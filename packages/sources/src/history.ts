/** What a server, or the command, says about a context's past. Times are RFC 3339. */
import type { Gap, ObjectRef, PolicyRule, Subject } from "@rolegraph/rbac";

export interface HistoryCause {
  readonly object: ObjectRef;
  readonly change: "created" | "changed" | "deleted";
  /** For a binding: the name of the role that it gives, or gave. */
  readonly role?: string;
  /** The field manager that wrote the object, such as `helm`. A deletion leaves none. */
  readonly manager?: string;
  /** With an audit log: who wrote it between the two records. */
  readonly user?: string;
}

interface Dated {
  /** When the change was first recorded. */
  readonly time: string;
  /** Set if nothing was recorded from this time until `time`, so that the change lies somewhere in between. */
  readonly after?: string;
}

export interface HistoryItem extends Dated {
  readonly subject: Subject;
  /** Absent for cluster-wide. */
  readonly namespace?: string;
  readonly gained: readonly PolicyRule[];
  readonly lost: readonly PolicyRule[];
  readonly causes: readonly HistoryCause[];
}

/** The same for a reader: one for each cause, with the first few of those who gained or lost by it. */
export interface HistoryEvent extends Dated, HistoryCause {
  /** The time of the record before. */
  readonly previous: string;
  readonly side: "gained" | "lost";
  readonly rules: readonly PolicyRule[];
  readonly members: readonly { readonly subject: Subject; readonly namespace?: string }[];
  readonly memberCount: number;
}

export interface Period {
  readonly from: string;
  readonly to: string;
}

/** When a context was watched, within the time that was asked about. */
export interface Coverage extends Period {
  /** The stretches in which nothing was recorded: the longest thousand, in order. */
  readonly gaps: readonly Period[];
  readonly gapCount: number;
  /** From each of these times on, the context pointed to another cluster. */
  readonly restarts: readonly string[];
}

export interface Timeline extends Coverage {
  /** The latest first. */
  readonly items: readonly HistoryEvent[];
  /** Set if there may be earlier events: the `until` that gives those. */
  readonly earlier?: string;
  readonly partial: boolean;
  readonly unread: readonly Gap[];
}
