import { formatRef, formatSource, keyOf, refOf, type Declared, type ObjectRef, type Problem } from "@rolegraph/rbac";
import type { Part } from "../objects/reading.ts";
import type { Site } from "./site.ts";

/** A problem that has no place yet. */
export type Complaint = Omit<Problem, "source">;

/** What all files hold so far, and what is wrong with them. Of two objects with one name the later counts. */
export class Inventory {
  readonly problems: Problem[] = [];
  readonly read = new Map<string, number>();
  readonly ignored = new Map<string, number>();
  private readonly byKey = new Map<string, Part>();

  parts(): Iterable<Part> {
    return this.byKey.values();
  }

  rbacKeys(): string[] {
    const keys: string[] = [];
    for (const [key, part] of this.byKey) if ("rbac" in part) keys.push(key);
    return keys;
  }

  count(outcome: "read" | "ignored", kind: string): void {
    this[outcome].set(kind, (this[outcome].get(kind) ?? 0) + 1);
  }

  report({ file, place }: Site, complaint: Complaint): void {
    this.problems.push({ ...complaint, source: { file, line: place.line } });
  }

  keep(part: Part, site: Site): void {
    if ("resource" in part) {
      this.byKey.set(`${part.resource.group}/${part.resource.name}`, part);
      return;
    }
    const object = objectOf(part);
    const key = keyOf(object);
    const earlier = this.byKey.get(key);
    this.byKey.set(key, part);
    // Only these change who may do what, or what runs as whom.
    if (!earlier || !("rbac" in earlier || "workload" in earlier)) return;
    const replaced = objectOf(earlier);
    if (contentOf(replaced) === contentOf(object)) return;
    const where = replaced.source ? formatSource(replaced.source) : "an earlier place";
    const message = `${formatRef(object)} is also defined at ${where}, with other content. This one replaces it.`;
    this.report(site, { code: "duplicate-object", severity: "warning", message, object: refOf(object) });
  }
}

function objectOf(part: Exclude<Part, { resource: unknown }>): ObjectRef & Declared {
  if ("rbac" in part) return part.rbac;
  if ("account" in part) return part.account;
  return "namespace" in part ? part.namespace : part.workload;
}

function contentOf(object: ObjectRef): string {
  return JSON.stringify({ ...object, source: undefined, ruleLines: undefined, derivedFrom: undefined });
}
