import type { Edit, Fix } from "@rolegraph/manifests";
import {
  refOf,
  type Declared,
  type ObjectRef,
  type Policy,
  type PolicyRule,
  type Role,
  type Severity,
  type SourceLocation,
} from "@rolegraph/rbac";

export interface Report {
  readonly severity: Severity;
  readonly object: ObjectRef & Declared;
  /** What is wrong, and what follows from it. */
  readonly message: string;
  /** Where to look, if not at the start of the object. */
  readonly source?: SourceLocation;
  /** Only where there is one right repair. */
  readonly fix?: Fix;
}

export interface LintRule {
  readonly name: string;
  /** One Markdown paragraph for the manual. */
  readonly finds: string;
  /** Manifests with and without the mistake. Tests run both, and the manual shows both. */
  readonly bad: string;
  readonly good: string;
  check(policy: Policy): Iterable<Report>;
}

/** A derived object gets no fix, since its manifest is of another kind. */
export function fixOf(object: ObjectRef & Declared, title: string, ...edits: readonly Edit[]): Fix | undefined {
  return object.derivedFrom === undefined ? { title, object: refOf(object), source: object.source, edits } : undefined;
}

/** Kubernetes' own roles name much that a cluster may not serve, and nobody can change them. */
export function ownRoles({ snapshot }: Policy): Role[] {
  return snapshot.roles.filter(({ builtIn }) => !builtIn);
}

export interface WrittenRule {
  readonly object: Role;
  readonly rule: PolicyRule;
  readonly index: number;
  readonly source?: SourceLocation;
}

/** The rules that authors wrote. Those of an aggregated role are the controller's. */
export function* writtenRules(policy: Policy): Generator<WrittenRule> {
  for (const object of ownRoles(policy)) {
    if (object.selectors) continue;
    for (const [index, rule] of object.rules.entries()) {
      const line = object.ruleLines?.[index];
      yield { object, rule, index, source: object.source && line ? { ...object.source, line } : object.source };
    }
  }
}

/** Puts `meant` in the place of one word of a rule. */
export function respell(
  { object, rule, index }: WrittenRule,
  field: keyof PolicyRule,
  word: string,
  meant: string,
): Fix | undefined {
  const path = ["rules", index, field, rule[field]?.indexOf(word) ?? 0];
  if (rule[field]?.includes(meant)) return fixOf(object, `Remove "${word}"`, { op: "remove", path });
  return fixOf(object, `Change "${word}" to "${meant}"`, { op: "replace", path, value: meant });
}
