/** Short ways to write policies in tests. Lists are words with spaces between; `core` is the core group. */
import { EMPTY_SNAPSHOT } from "../model.ts";
import { Policy } from "../policy.ts";
import { isRole } from "../refs.ts";
import { splitResource } from "../rule.ts";

const words = (text) => text.split(" ").map((word) => (word === "core" ? "" : word));

/** `NAME` or `NAMESPACE/NAME`. */
function named(id) {
  const [name, namespace] = id.split("/").reverse();
  return namespace ? { name, namespace } : { name };
}

export function rule(verbs, groups, resources, names?) {
  const limit = names === undefined ? {} : { resourceNames: words(names) };
  return { apiGroups: words(groups), resources: words(resources), ...limit, verbs: words(verbs) };
}

export const urlRule = (verbs, urls) => ({ nonResourceURLs: words(urls), verbs: words(verbs) });

export function role(id, rules = [], extra = {}) {
  return { kind: id.includes("/") ? "Role" : "ClusterRole", ...named(id), rules, ...extra };
}

export function aggregated(name, wanted, extra = {}) {
  return role(name, [], { selectors: [wanted].flat().map((matchLabels) => ({ matchLabels })), ...extra });
}

/** `alice`, `Group devs` or `NAMESPACE/ACCOUNT`. */
export function subject(text) {
  if (text.startsWith("Group ")) return { kind: "Group", name: text.slice(6) };
  return { kind: text.includes("/") ? "ServiceAccount" : "User", ...named(text) };
}

/** A role with a namespace is a Role. */
export function binding(id, roleId, ...subjects) {
  return {
    kind: id.includes("/") ? "RoleBinding" : "ClusterRoleBinding",
    ...named(id),
    roleRef: { kind: roleId.includes("/") ? "Role" : "ClusterRole", name: named(roleId).name },
    subjects: subjects.map(subject),
  };
}

export const request = (verb, group, resource, extra = {}) => ({
  verb,
  group: words(group)[0],
  ...splitResource(resource),
  ...extra,
});

const RESOURCES = [
  ...["pods", "pods/log", "secrets"].map((name) => ({ group: "", name, namespaced: true, verbs: [] })),
  ...["nodes", "namespaces"].map((name) => ({ group: "", name, namespaced: false, verbs: [] })),
  ...["deployments", "deployments/scale"].map((name) => ({ group: "apps", name, namespaced: true, verbs: [] })),
];

export function snapshotOf(objects, extra = {}) {
  const of = (kind) => objects.filter((object) => object.kind === kind);
  return {
    ...EMPTY_SNAPSHOT,
    roles: objects.filter(isRole),
    bindings: objects.filter((object) => object.roleRef),
    serviceAccounts: of("ServiceAccount"),
    namespaces: of("Namespace"),
    workloads: objects.filter((object) => object.serviceAccount),
    resources: RESOURCES,
    ...extra,
  };
}

export const policyOf = (objects, extra = {}) => new Policy(snapshotOf(objects, extra));
