/** Turns a cloud's verdict on each resource and verb into rules. */
import { type ApiResource, getOrCreate, type PolicyRule, splitResource } from "@rolegraph/rbac";

/** A resource with its subresources. Of a custom group, `*` stands for all that are not known. */
export interface Served {
  readonly group: string;
  readonly resource: string;
  readonly subresources: readonly string[];
}

/** Kubernetes checks permissions on these, and serves no such thing. */
const CHECKED_ONLY = [
  ["", "users"],
  ["", "groups"],
  ["authentication.k8s.io", "uids"],
  ["authentication.k8s.io", "userextras"],
  ["certificates.k8s.io", "signers"],
] as const;

export function servedAmong(resources: readonly ApiResource[], customGroups: Iterable<string>): Served[] {
  const all = new Map<string, { group: string; resource: string; subresources: string[] }>();
  const add = (group: string, resource: string): string[] =>
    getOrCreate(all, `${group}/${resource}`, () => ({ group, resource, subresources: [] })).subresources;
  for (const { group, name } of resources) {
    const { resource, subresource } = splitResource(name);
    const known = add(group, resource);
    if (subresource !== undefined && !known.includes(subresource)) known.push(subresource);
  }
  for (const [group, resource] of CHECKED_ONLY) add(group, resource);
  for (const group of customGroups) add(group, "*");
  return [...all.values()];
}

/** `verbsOf` gives the verbs that are allowed on a resource and on each of its subresources, by their names in a rule. */
export function rulesFor(
  served: readonly Served[],
  verbsOf: (each: Served) => Iterable<readonly [string, readonly string[]]>,
): PolicyRule[] {
  const rules = new Map<string, { apiGroups: string[]; resources: string[]; verbs: readonly string[] }>();
  for (const each of served)
    for (const [name, verbs] of verbsOf(each))
      if (verbs.length > 0)
        getOrCreate(rules, `${each.group} ${verbs.join()}`, () => ({
          apiGroups: [each.group],
          resources: [],
          verbs,
        })).resources.push(name);
  return [...rules.values()];
}
