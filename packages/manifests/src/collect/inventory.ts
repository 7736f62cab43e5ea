import {
  type Declared,
  formatRef,
  formatSource,
  type Labels,
  type ObjectRef,
  type Problem,
  refOf,
} from "@rolegraph/rbac";
import type { OlmPart, SnapshotPart } from "../objects/snapshot-part.ts";
import { installOperators } from "./operators.ts";
import type { ValueLocation } from "./value-location.ts";

/** A problem that has no place yet. */
export type ObjectProblem = Omit<Problem, "source">;

/** What all files hold so far, and what is wrong with them. Of two objects with one name the later counts. */
export class Inventory {
  readonly problems: Problem[] = [];
  readonly read = new Map<string, number>();
  readonly ignored = new Map<string, number>();
  readonly annotations = new Map<string, Labels>();
  /** In the order in which each name first came up. */
  readonly parts: SnapshotPart[] = [];
  private readonly olm: OlmPart[] = [];
  /** Places in `parts` by kind, name and namespace. Joining them into one key would cost more than all the lookups. */
  private readonly places = new Map<string, Map<string, Map<string | undefined, number>>>();

  count(outcome: "read" | "ignored", kind: string): void {
    this[outcome].set(kind, (this[outcome].get(kind) ?? 0) + 1);
  }

  report({ file, place }: ValueLocation, complaint: ObjectProblem): void {
    this.problems.push({ ...complaint, source: { file, line: place.line } });
  }

  keep(part: SnapshotPart, site: ValueLocation): void {
    if ("operator" in part || "operatorGroup" in part) return void this.olm.push(part);
    if ("resource" in part) {
      this.put({ kind: "", name: part.resource.name, namespace: part.resource.group }, part);
      return;
    }
    const object = objectOf(part);
    const earlier = this.put(object, part);
    // Only these change who may do what, or what runs as whom.
    if (!earlier || !("rbac" in earlier || "workload" in earlier)) return;
    const replaced = objectOf(earlier);
    if (contentOf(replaced) === contentOf(object)) return;
    const where = replaced.source ? formatSource(replaced.source) : "an earlier place";
    const message = `${formatRef(object)} is also defined at ${where}, with other content. This one replaces it.`;
    this.report(site, { code: "duplicate-object", severity: "warning", message, object: refOf(object) });
  }

  /** Adds what follows from several objects together. */
  finish(): void {
    const { objects, problems } = installOperators(this.olm);
    for (const rbac of objects) this.put(rbac, { rbac });
    for (const problem of problems) this.problems.push(problem);
  }

  /** Returns the part that is replaced, if any. */
  private put({ kind, name, namespace }: ObjectRef, part: SnapshotPart): SnapshotPart | undefined {
    // Not through `getOrCreate`: three closures for each object of a cluster show.
    let byName = this.places.get(kind);
    if (!byName) this.places.set(kind, (byName = new Map<string, Map<string | undefined, number>>()));
    let byNamespace = byName.get(name);
    if (!byNamespace) byName.set(name, (byNamespace = new Map<string | undefined, number>()));
    const place = byNamespace.get(namespace) ?? this.parts.length;
    byNamespace.set(namespace, place);
    const earlier = this.parts[place];
    this.parts[place] = part;
    return earlier;
  }
}

function objectOf(part: Exclude<SnapshotPart, { resource: unknown } | OlmPart>): ObjectRef & Declared {
  if ("rbac" in part) return part.rbac;
  if ("account" in part) return part.account;
  if ("group" in part) return part.group;
  if ("memberList" in part) return part.memberList;
  return "namespace" in part ? part.namespace : part.workload;
}

function contentOf(object: ObjectRef): string {
  return JSON.stringify({ ...object, source: undefined, ruleLines: undefined, derivedFrom: undefined });
}
