/** Manifests of operators, and the ways that they open. */
import { readManifests } from "@rolegraph/manifests";
import { overlay, Policy, signedIn } from "@rolegraph/rbac";
import { indirectHolders } from "../escalations/indirect-holders.ts";
import { describePath, pathsOf } from "../escalations/paths.ts";
import { DEFAULTS } from "./audit.ts";

const RBAC = "rbac.authorization.k8s.io";

export function object(apiVersion, kind, id, rest = {}) {
  const [name, namespace] = id.split("/").reverse();
  return { apiVersion, kind, metadata: { name, namespace }, ...rest };
}

export const guarded = (name) => ({
  apiVersion: "v1",
  kind: "Namespace",
  metadata: { name, labels: { "pod-security.kubernetes.io/enforce": "restricted" } },
});

/** `who` is a user, or NAMESPACE/ACCOUNT. Without `namespace`, cluster-wide. */
export function bound(who, role, namespace?) {
  const [name, home] = who.split("/").reverse();
  const id = `${who.replace("/", "-")}-${role}`;
  return object(`${RBAC}/v1`, namespace ? "RoleBinding" : "ClusterRoleBinding", namespace ? `${namespace}/${id}` : id, {
    roleRef: { kind: "ClusterRole", name: role },
    subjects: [{ kind: home ? "ServiceAccount" : "User", name, namespace: home }],
  });
}

/** `resources` are RESOURCE.GROUP, with spaces between. */
export function allowed(who, verbs, resources, namespace?, resourceNames?) {
  const rules = resources.split(" ").map((each) => {
    const [, resource, group = "", subresource = ""] = /^([^./]+)(?:\.([^/]+))?(\/.*)?$/.exec(each);
    return { apiGroups: [group], resources: [resource + subresource], verbs: verbs.split(" "), resourceNames };
  });
  const role = `${who}-${verbs}-${resources}`.replace(/\W/g, "-");
  return [object(`${RBAC}/v1`, "ClusterRole", role, { rules }), bound(who, role, namespace)];
}

/** It runs as the account of its own name. Words with `=` and no dash before them are its environment. */
export function deployment(id, image, words = "") {
  const all = words.split(" ").filter(Boolean);
  const env = all
    .filter((each) => /^[A-Z_]+=/.test(each))
    .map((each) => ({ name: each.split("=")[0], value: each.split("=")[1] }));
  const args = all.filter((each) => !/^[A-Z_]+=/.test(each));
  const spec = { serviceAccountName: id.split("/")[1], containers: [{ name: "main", image, args, env }] };
  return object("apps/v1", "Deployment", id, { spec: { template: { spec } } });
}

export function definition(name, properties = {}, scope = "Namespaced") {
  const [plural, ...group] = name.split(".");
  const schema = { openAPIV3Schema: { properties: { spec: { properties } } } };
  return object("apiextensions.k8s.io/v1", "CustomResourceDefinition", name, {
    spec: { group: group.join("."), scope, names: { plural, kind: "Thing" }, versions: [{ name: "v1", schema }] },
  });
}

export function snapshotOfManifests(objects, around = {}) {
  const text = objects
    .flat(2)
    .map((each) => JSON.stringify(each))
    .join("\n---\n");
  const { objects: snapshot } = readManifests([{ name: "all.yaml", text }], undefined, around);
  if (snapshot.problems.length > 0) throw new Error(snapshot.problems[0].message);
  return snapshot;
}

export const policyOfManifests = (objects, around = {}, extra = {}) =>
  new Policy({ ...overlay(DEFAULTS, snapshotOfManifests(objects, around)), ...extra }, undefined, DEFAULTS);

/** The steps of ann's way to a target, or to the Secrets of a namespace. */
export function wayOfAnn(policy, goal = "cluster-admin") {
  const [, namespace] = /^secrets in (.*)/.exec(goal) ?? [];
  if (namespace)
    return indirectHolders(policy, { verb: "get", group: "", resource: "secrets", namespace }, false)
      .find(({ subject }) => subject.name === "ann")
      ?.steps();
  const path = pathsOf(policy, signedIn("ann")).find(({ target }) => target === goal);
  return path && describePath(policy, path).steps;
}
