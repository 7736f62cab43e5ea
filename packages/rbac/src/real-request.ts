import type { Catalog } from "./catalog.ts";
import { uncovered } from "./covers.ts";
import type { PolicyRule } from "./model.ts";
import { splitResource, type ResourceRequest } from "./rule.ts";

/** Verbs that are checked in the namespace of another object, so a RoleBinding gives them on a cluster-scoped one. */
const CHECKED_IN_NAMESPACE = new Set(["bind", "use"]);
const ON_ONE_OBJECT = new Set(["get", "update", "patch", "delete"]);

/**
 * How far a RoleBinding reaches for this verb and resource. `own-namespace`: only to the Namespace object that it is
 * in, since a request for the Namespace `x` has the namespace `x`.
 */
export function roleBindingScope(
  catalog: Catalog,
  { verb, group, resource }: Pick<ResourceRequest, "verb" | "group" | "resource">,
): "all" | "own-namespace" | "none" {
  if (group === "" && resource === "namespaces") return ON_ONE_OBJECT.has(verb) ? "own-namespace" : "none";
  return catalog.isClusterScoped(group, resource) && !CHECKED_IN_NAMESPACE.has(verb) ? "none" : "all";
}

/** The attributes that the API server would derive from a real request, where they differ from what was asked. */
export function realRequest(catalog: Catalog, asked: ResourceRequest): ResourceRequest {
  const name = asked.verb === "deletecollection" ? undefined : asked.name;
  switch (roleBindingScope(catalog, asked)) {
    case "all":
      return { ...asked, name };
    case "own-namespace":
      return { ...asked, name, namespace: name };
    case "none":
      return { ...asked, name, namespace: undefined };
  }
}

/** The part of a rule that counts through a RoleBinding: no URL, and nothing known to lie outside namespaces. */
export function withinNamespace(catalog: Catalog, rule: PolicyRule): PolicyRule[] {
  const { apiGroups = [], resources = [], nonResourceURLs, verbs } = rule;
  if (nonResourceURLs) return [];
  const outside = apiGroups.flatMap((group) =>
    (catalog.inGroup(group).length === 0 ? [] : resources).flatMap((name) => {
      const { resource } = splitResource(name);
      const reaches = (verb: string): boolean => roleBindingScope(catalog, { verb, group, resource }) !== "none";
      // `*` takes in the verbs that do reach one's own Namespace, and bind.
      const lost = verbs.filter(
        (verb) => !reaches(verb) && !(verb === "*" && (resource === "namespaces" || resource === "clusterroles")),
      );
      return lost.length > 0 ? { apiGroups: [group], resources: [name], verbs: lost } : [];
    }),
  );
  return uncovered([rule], outside);
}
