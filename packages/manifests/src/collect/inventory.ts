import type { Labels, ObjectRef, Problem } from "@rolegraph/rbac";
import type { FoundGap } from "../gaps.ts";
import type { SnapshotPart } from "../objects/snapshot-part.ts";
import type { Definition, Origin } from "./definitions.ts";
import type { ValueLocation } from "./value-location.ts";

/** The kind under which a document without one is counted. */
export const NOT_KUBERNETES = "not Kubernetes";

/** A problem that has no place yet. */
export type ObjectProblem = Omit<Problem, "source">;

/** What all files hold so far, and what is wrong with them. */
export class Inventory {
  readonly problems: Problem[] = [];
  readonly gaps: FoundGap[] = [];
  readonly read = new Map<string, number>();
  readonly ignored = new Map<string, number>();
  readonly annotations = new Map<string, Labels>();
  readonly definitions: Definition[] = [];
  /** What Terraform plans destroy. */
  readonly deletions: ObjectRef[] = [];
  /** How many Kubernetes objects of any kind there were. */
  objectCount = 0;
  /** Of the file that is being read. */
  origin: Origin = { root: "" };

  count(outcome: "read" | "ignored", kind: string): void {
    if (kind !== NOT_KUBERNETES) this.objectCount++;
    this[outcome].set(kind, (this[outcome].get(kind) ?? 0) + 1);
  }

  report({ file, place }: ValueLocation, complaint: ObjectProblem): void {
    this.problems.push({ ...complaint, source: { file, line: place.line } });
  }

  keep(part: SnapshotPart, isHook: boolean): void {
    this.definitions.push({ part, origin: isHook ? { ...this.origin, isHook } : this.origin });
  }
}
