import type { Edit, Fix } from "@rolegraph/manifests";
import {
  Catalog,
  type Declared,
  memoize,
  type ObjectRef,
  type Policy,
  type PolicyRule,
  refOf,
  type Role,
  type Severity,
  type SourceLocation,
  STANDARD_VERBS,
} from "@rolegraph/rbac";
import { isDefaultObject } from "../default-policy.ts";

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
  /** The rule gets a policy without bindings, and what it finds is kept while only those change. */
  readonly ignoresBindings?: boolean;
  check(policy: Policy): Iterable<Report>;
}

/** A derived object gets no fix, since its manifest is of another kind. */
export function fixOf(object: ObjectRef & Declared, title: string, ...edits: readonly Edit[]): Fix | undefined {
  return object.derivedFrom === undefined ? { title, object: refOf(object), source: object.source, edits } : undefined;
}

/** Kubernetes' own roles name much that a cluster may not serve, and nobody can change them. */
export function ownRoles(policy: Policy): readonly Role[] {
  return ownRolesIn(policy.withoutBindings);
}

const ownRolesIn = memoize((policy: Policy) =>
  policy.snapshot.roles.filter((role) => !role.authorizer && !isDefaultObject(policy, role)),
);

export class WrittenRule {
  constructor(
    readonly object: Role,
    readonly rule: PolicyRule,
    readonly index: number,
  ) {}

  get source(): SourceLocation | undefined {
    const [{ source }, line] = [this.object, this.object.ruleLines?.[this.index]];
    return source && line ? { ...source, line } : source;
  }
}

const writtenRulesIn = memoize((policy: Policy) => {
  const written: WrittenRule[] = [];
  for (const object of ownRoles(policy))
    if (!object.selectors) object.rules.forEach((rule, index) => written.push(new WrittenRule(object, rule, index)));
  return written;
});

/** The rules that authors wrote. Those of an aggregated role are the controller's. */
export function writtenRules(policy: Policy): readonly WrittenRule[] {
  return writtenRulesIn(policy.withoutBindings);
}

/** Whether each word of the rule is a group, a resource of that group, or a verb of that resource, as discovery lists them. */
function isListed(catalog: Catalog, { apiGroups, resources, resourceNames, verbs }: PolicyRule): boolean {
  if (!apiGroups || !resources || resourceNames) return false;
  for (const group of apiGroups) {
    for (const name of resources) {
      const served = catalog.find(group, name)?.verbs;
      for (const verb of verbs) if (!served?.includes(verb) || !STANDARD_VERBS.includes(verb)) return false;
    }
  }
  return true;
}

const doubtfulRulesIn = memoize((policy: Policy) =>
  writtenRules(policy).filter(({ rule }) => !isListed(policy.catalog, rule)),
);

/** The written rules that may have a wrong word in them. Most have none, and one look at each tells that. */
export function doubtfulRules(policy: Policy): readonly WrittenRule[] {
  return doubtfulRulesIn(policy.withoutBindings);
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
