/** What each of kubectl's ways to write an object leaves in the cluster. */
import { uncovered } from "../covers.ts";
import type { Binding, LabelSelector, Labels, PolicyRule, RbacObject, Role } from "../model.ts";
import { isRole, keyOf } from "../refs.ts";
import { ruleKey } from "../rule.ts";
import { formatRequirement, requirementsOf } from "../selector.ts";

export const METHODS = ["apply", "create", "reconcile"] as const;

export interface ApplyOptions {
  readonly method: (typeof METHODS)[number];
  readonly removeExtraPermissions?: boolean;
  readonly removeExtraSubjects?: boolean;
}

export interface WriteResult {
  readonly outcome: "created" | "updated" | "recreated" | "deleted" | "unchanged" | "refused";
  /** What the cluster holds afterwards. */
  readonly result: RbacObject | undefined;
  readonly reason?: string;
}

function selectorKey(selector: LabelSelector): string {
  return requirementsOf(selector).map(formatRequirement).sort().join();
}

function contentOf(object: RbacObject): string {
  const own = isRole(object)
    ? [object.rules.map(ruleKey), object.selectors?.map(selectorKey)]
    : [object.roleRef.kind, object.roleRef.name, object.subjects.map(keyOf)];
  return JSON.stringify([Object.entries(object.labels ?? {}).sort(), own]);
}

/** The label keys of the previous apply. A manifest is taken to have been applied as it stands. */
function lastApplied({ appliedLabels, source, labels, builtIn }: RbacObject): readonly string[] | undefined {
  return appliedLabels ?? (source && !builtIn ? Object.keys(labels ?? {}) : undefined);
}

function applied<Kind extends RbacObject>(
  old: Kind,
  given: Kind,
): { labels: Labels; appliedLabels: string[]; builtIn?: boolean } {
  const gone = lastApplied(old) ?? [];
  const kept = Object.entries(old.labels ?? {}).filter(([key]) => !gone.includes(key));
  return {
    labels: { ...Object.fromEntries(kept), ...given.labels },
    appliedLabels: Object.keys(given.labels ?? {}),
    builtIn: old.builtIn,
  };
}

/** A field that the manifest leaves out is removed only if the previous apply had set it. */
function applyRole(old: Role, given: Role, stored: readonly PolicyRule[]): Role {
  const owned = lastApplied(old) !== undefined;
  const selectors = given.selectors ?? (owned ? undefined : old.selectors);
  const setsRules = given.rules.length > 0 || given.emptyRulesList === true || (owned && !old.selectors);
  const next = { ...given, ...applied(old, given), selectors };
  if (setsRules) return { ...next, stored: undefined };
  return {
    ...next,
    rules: old.selectors && selectors ? old.rules : stored,
    ruleLines: undefined,
    stored: selectors && old.stored,
  };
}

function applyBinding(old: Binding, given: Binding): Binding {
  const setsSubjects = given.subjects.length > 0 || given.emptySubjectsList === true || lastApplied(old) !== undefined;
  return { ...given, ...applied(old, given), subjects: setsSubjects ? given.subjects : old.subjects };
}

function reconciled<Item>(
  old: readonly Item[],
  given: readonly Item[],
  key: (item: Item) => string,
  removeExtra = false,
): readonly Item[] {
  const [had, wanted] = [new Set(old.map(key)), new Set(given.map(key))];
  const missing = given.filter((item) => !had.has(key(item)));
  if (!removeExtra) return [...old, ...missing];
  return missing.length > 0 || old.some((item) => !wanted.has(key(item))) ? given : old;
}

function reconcileRole(
  old: Role,
  given: Role,
  stored: readonly PolicyRule[],
  { removeExtraPermissions: exact }: ApplyOptions,
): Role {
  const staysAggregated = old.selectors !== undefined && given.selectors !== undefined;
  const missing = uncovered(given.rules, stored);
  const differs = missing.length > 0 || (!staysAggregated && uncovered(stored, given.rules).length > 0);
  const next = {
    ...old,
    labels: { ...given.labels, ...old.labels },
    selectors: given.selectors && reconciled(old.selectors ?? [], given.selectors, selectorKey, exact),
    stored: given.selectors && old.stored,
  };
  if (exact && differs)
    return { ...next, rules: given.rules, ruleLines: given.ruleLines, source: given.source, stored: undefined };
  const kept = staysAggregated ? old.rules : stored;
  return missing.length === 0 && kept === old.rules
    ? next
    : { ...next, rules: [...kept, ...missing], ruleLines: undefined };
}

/** `stored` is the old role's rules as the cluster has them, after aggregation. */
export function write(
  old: RbacObject | undefined,
  given: RbacObject,
  stored: readonly PolicyRule[],
  applyOptions: ApplyOptions,
): WriteResult {
  const { method } = applyOptions;
  if (!old) return { outcome: "created", result: given };
  if (method === "create") return { outcome: "refused", result: old, reason: "An object of that name exists already." };
  if (method === "reconcile" && old.protected)
    return {
      outcome: "unchanged",
      result: old,
      reason: "The object's autoupdate annotation protects it from reconciling.",
    };

  let result: RbacObject = old;
  if (isRole(old) && isRole(given)) {
    const rules = old.selectors ? stored : old.rules;
    result = method === "apply" ? applyRole(old, given, rules) : reconcileRole(old, given, rules, applyOptions);
  } else if (!isRole(old) && !isRole(given)) {
    if (keyOf(old.roleRef) !== keyOf(given.roleRef)) {
      if (method === "reconcile") return { outcome: "recreated", result: given };
      return {
        outcome: "refused",
        result: old,
        reason: "A binding's roleRef cannot change. Delete it first, or reconcile.",
      };
    }
    const subjects = reconciled(old.subjects, given.subjects, keyOf, applyOptions.removeExtraSubjects);
    result =
      method === "apply" ? applyBinding(old, given) : { ...old, labels: { ...given.labels, ...old.labels }, subjects };
  }
  // A first apply always writes, to record what it applied.
  const same = contentOf(result) === contentOf(old) && (method === "reconcile" || lastApplied(old) !== undefined);
  return same ? { outcome: "unchanged", result: old } : { outcome: "updated", result };
}
