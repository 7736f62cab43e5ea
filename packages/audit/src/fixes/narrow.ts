/** Rules without some requests. RBAC cannot say "all but", so a wildcard that takes one in is spelt out. */
import { type Catalog, compact, type PolicyRule, STANDARD_VERBS, unique, URL_VERBS } from "@rolegraph/rbac";
import type { Unwanted } from "./edit.ts";

/** One rule for each resource or URL. */
function partsOf(catalog: Catalog, rule: PolicyRule, isHit: (rule: PolicyRule) => boolean): PolicyRule[] {
  if (rule.nonResourceURLs) return rule.nonResourceURLs.map((url) => ({ ...rule, nonResourceURLs: [url] }));
  const groups = unique((rule.apiGroups ?? []).flatMap((group) => (group === "*" ? [...catalog.groups()] : group)));
  return groups.flatMap((group) =>
    (rule.resources ?? []).flatMap((resource) => {
      const part = (name: string): PolicyRule => ({ ...rule, apiGroups: [group], resources: [name] });
      if (!resource.startsWith("*") || !isHit(part(resource))) return part(resource);
      return catalog
        .inGroup(group)
        .flatMap(({ name }) => (resource === "*" || name.endsWith(resource.slice(1)) ? part(name) : []));
    }),
  );
}

/** The rule itself, in a list of one, if it allows none of them. */
export function narrowed(catalog: Catalog, rule: PolicyRule, unwanted: readonly Unwanted[]): PolicyRule[] {
  const isHit = (each: PolicyRule): boolean => unwanted.some((some) => some.isMetBy(each));
  if (!isHit(rule)) return [rule];
  return compact(
    partsOf(catalog, rule, isHit).flatMap((part) => {
      if (!isHit(part)) return part;
      const all = part.verbs.includes("*") ? (part.nonResourceURLs ? URL_VERBS : STANDARD_VERBS) : part.verbs;
      const verbs = all.filter((verb) => !isHit({ ...part, verbs: [verb] }));
      return verbs.length > 0 ? { ...part, verbs } : [];
    }),
  );
}
