/** What a question may be given beside a State. */
import type { Usage, Writes } from "@rolegraph/audit";
import { type Gap, type Policy, type PolicyRule, type Subject, UserError } from "@rolegraph/rbac";
import type { Coverage, HistoryEvent, HistoryItem } from "./history-schemas.ts";

export interface HistoryFilters {
  readonly since?: number;
  readonly until?: number;
  /** The changes to what these subjects' bindings give. */
  readonly isSubject?: (subject: Subject) => boolean;
  /** Cluster-wide changes count in every namespace, so they are always kept. */
  readonly inNamespace?: (namespace: string) => boolean;
  readonly isRule?: (rule: PolicyRule) => boolean;
  /** Names the user behind each change. */
  readonly writes?: Writes;
}

/** The changes that pass some filters. */
export interface HistoryChanges {
  coverage(): Coverage;
  /** One for each subject, scope and record, the earliest first. */
  items(): Iterable<HistoryItem>;
  /** One for each cause, the latest first: those of whole records, until there are at least `wanted`. */
  latestEvents(wanted: number): { items: readonly HistoryEvent[]; earlier?: string };
  /** What could not be read in the records that have been gone through so far. */
  readonly unread: readonly Gap[];
}

/** The recorded past of one context. */
export interface History {
  /** Of the last record. It tells a user's groups and a resource's full name. */
  latestPolicy(): Policy;
  changes(filters: HistoryFilters): HistoryChanges;
}

export interface Inputs {
  readonly auditLog?: Usage;
  readonly history?: History;
}

export type InputName = keyof Inputs;

const MISSING: Readonly<Record<InputName, readonly [string, string]>> = {
  auditLog: [
    "This question is answered from an audit log, and none is given.",
    "Give one with --audit-log FILE, or to `ask` as auditLog. A server reads no audit logs.",
  ],
  history: [
    "This question is answered from a recorded history, and none is given.",
    "Give one with --data-dir FOLDER, or to `ask` as history. A server answers it by GET, for one context.",
  ],
};

export function requireInputs(needs: readonly InputName[], inputs: Inputs): void {
  for (const name of needs) if (!inputs[name]) throw new UserError(...MISSING[name]);
}
