/** Rules without some resources. RBAC cannot say "all but", so a wildcard that takes one of them in is spelled out. */
import type { Catalog } from "./catalog.ts";
import { append, groupBy, unique } from "./collections.ts";
import type { PolicyRule } from "./model.ts";
import { fitsPattern, type ResourcePattern } from "./request-set.ts";
import { matchesResource, splitResource } from "./rule.ts";

/** Whether the pattern takes this resource away. A resource goes with its subresources. */
function takes(pattern: ResourcePattern, target: ResourcePattern): boolean {
  return fitsPattern(pattern, pattern.subresource === undefined ? { ...target, subresource: undefined } : target);
}

/** Whether a rule's spelling of a resource, which may be a wildcard, allows something that the pattern takes away. */
function meets(pattern: ResourcePattern, group: string, name: string): boolean {
  const { resource, subresource } = splitResource(name);
  const isWild = resource === "*";
  return takes(pattern, {
    group: group === "*" ? pattern.group : group,
    resource: isWild ? pattern.resource : resource,
    subresource: name === "*" ? pattern.subresource : subresource,
  });
}

/** `expanded` has the rules whose wildcards now stand for what the catalogue holds, and for nothing installed later. */
export function withoutResources(
  catalog: Catalog,
  rules: readonly PolicyRule[],
  removed: readonly ResourcePattern[],
): { rules: PolicyRule[]; expanded: PolicyRule[] } {
  const isHit = (group: string, name: string): boolean => removed.some((pattern) => meets(pattern, group, name));
  const expanded = new Set<PolicyRule>();
  const remaining = rules.flatMap((rule): PolicyRule[] => {
    const { apiGroups = [], resources = [] } = rule;
    if (!apiGroups.some((group) => resources.some((name) => isHit(group, name)))) return [rule];
    const kept = new Map<string, string[]>();
    const keep = (group: string, name: string): void => {
      if (!isHit(group, name)) return append(kept, group, name);
      if (group !== "*" && splitResource(name).resource !== "*") return;
      expanded.add(rule);
      const served = catalog.resources.filter(
        (each) =>
          (group === "*" || each.group === group) &&
          matchesResource({ resources: [name], verbs: [] }, splitResource(each.name)),
      );
      if (group === "*") for (const each of unique(served.map((resource) => resource.group))) keep(each, name);
      else for (const each of served) keep(group, each.name);
    };
    for (const group of apiGroups) for (const name of resources) keep(group, name);
    const alike = groupBy(kept, ([, names]) => unique(names).join());
    return [...alike.values()].map((groups) => ({
      ...rule,
      apiGroups: groups.map(([group]) => group),
      resources: unique(groups[0]?.[1] ?? []),
    }));
  });
  return { rules: remaining, expanded: [...expanded] };
}
