/** A multi-tenant cluster: 12 objects a namespace, and an operator with 11 objects for every 25 namespaces. */
import { manifestOf } from "@rolegraph/manifests";
import { RBAC_GROUP, type Labels, type PolicyRule, type RbacObject, type Subject } from "@rolegraph/rbac";
import type { Manifest } from "../scripts/control-plane.ts";

const READ = ["get", "list", "watch"];
const MANAGE = [...READ, "create", "update", "patch", "delete"];
const CORE = ["pods", "pods/log", "services", "configmaps", "secrets", "events", "endpoints", "persistentvolumeclaims"];

/** Bound to edit in every namespace. */
export const EVERYWHERE = "system:serviceaccount:tenant-0:deployer";

export function range<Item>(length: number, make: (index: number) => Item): Item[] {
  return Array.from({ length }, (_, index) => make(index));
}

/** The same numbers below `limit` in every run. */
export function numbers(): (limit: number) => number {
  let state = 7222;
  return (limit) => Math.floor(((state = (state * 48_271) % 2_147_483_647) / 2_147_483_647) * limit);
}

export function manifests(objects: readonly RbacObject[]): Manifest[] {
  return objects.map((object) => manifestOf(object) as unknown as Manifest);
}

export function feeder(name: string, labels: Labels, rules: readonly PolicyRule[]): RbacObject {
  return { kind: "ClusterRole", name, labels, rules };
}

export function feeds(role: string): Labels {
  return { [`${RBAC_GROUP}/aggregate-to-${role}`]: "true" };
}

export function grant(
  name: string,
  namespace: string | undefined,
  role: string,
  subject: Subject,
  local = false,
): RbacObject {
  const kind = namespace === undefined ? "ClusterRoleBinding" : "RoleBinding";
  return { kind, name, namespace, roleRef: { kind: local ? "Role" : "ClusterRole", name: role }, subjects: [subject] };
}

/** Stock Flux, Argo CD and a DaemonSet, by which every tenant has a path to cluster-admin. */
export function operatorsOfGitOps(): Manifest[] {
  const workload = (kind: string, name: string, image: string, args: readonly string[] = []): Manifest[] => [
    { apiVersion: "v1", kind: "ServiceAccount", metadata: { name, namespace: "gitops" } },
    {
      apiVersion: "apps/v1",
      kind,
      metadata: { name, namespace: "gitops" },
      spec: { template: { spec: { serviceAccountName: name, containers: [{ name, image, args }] } } },
    } as Manifest,
  ];
  const admins = ["kustomize-controller", "helm-controller", "argocd"];
  const groups = ["kustomize", "helm", "source"].map((each) => `${each}.toolkit.fluxcd.io`);
  return [
    ...admins.slice(0, 2).flatMap((name) => workload("Deployment", name, `fluxcd/${name}`)),
    ...workload("StatefulSet", "argocd", "argoproj/argocd", ["argocd-application-controller"]),
    ...workload("DaemonSet", "agent", "agent"),
    ...manifests([
      feeder("flux-edit", feeds("edit"), [
        { apiGroups: groups, resources: ["*"], verbs: ["create", "update", "patch", "delete"] },
      ]),
      {
        kind: "ClusterRoleBinding",
        name: "gitops",
        roleRef: { kind: "ClusterRole", name: "cluster-admin" },
        subjects: admins.map((name) => ({ kind: "ServiceAccount", name, namespace: "gitops" })),
      },
    ]),
  ];
}

export function generate(namespaces: number): Manifest[] {
  const next = numbers();
  const operators = Math.ceil(namespaces / 25);
  const pick = (words: readonly string[], most: number): string[] => [
    ...new Set(range(1 + next(most), () => words[next(words.length)] ?? "")),
  ];
  const coreRule = (): PolicyRule => ({ apiGroups: [""], resources: pick(CORE, 4), verbs: pick(MANAGE, 5) });
  const account = (namespace: string, name: string): Subject => ({ kind: "ServiceAccount", name, namespace });
  const declared = ({ kind, name, namespace }: Subject): Manifest => ({
    apiVersion: "v1",
    kind,
    metadata: { name, namespace },
  });

  const operator = (index: number): Manifest[] => {
    const name = `operator-${index}`;
    const rules = (verbs: string[]): PolicyRule[] =>
      range(3, (kind) => ({
        apiGroups: [`${name}.example.test`],
        resources: [`kind${kind}s`, `kind${kind}s/status`],
        verbs,
      }));
    const matchLabels = { [`example.test/aggregate-to-${name}`]: "true" };
    return [
      declared(account(name, "controller")),
      ...manifests([
        ...Object.entries({ view: READ, edit: MANAGE, admin: ["*"] }).map(([role, verbs]) =>
          feeder(`${name}-${role}`, feeds(role), rules(verbs)),
        ),
        { kind: "ClusterRole", name, rules: [], selectors: [{ matchLabels }] },
        ...range(5, (part) => feeder(`${name}-part-${part}`, matchLabels, [coreRule(), ...rules(MANAGE)])),
        grant(name, undefined, name, account(name, "controller")),
      ]),
    ];
  };
  const tenant = (index: number): Manifest[] => {
    const namespace = `tenant-${index}`;
    return [
      ...["default", "app", "deployer"].map((name) => declared(account(namespace, name))),
      ...manifests([
        ...["app", "jobs"].map((name): RbacObject => ({ kind: "Role", name, namespace, rules: range(3, coreRule) })),
        grant("app", namespace, "app", account(namespace, "app"), true),
        grant("jobs", namespace, "jobs", account(namespace, "default"), true),
        grant("deployer", namespace, "edit", account(namespace, "deployer")),
        grant("owner", namespace, "admin", { kind: "User", name: `user-${next(namespaces)}` }),
        grant("team", namespace, "edit", { kind: "Group", name: `team-${next(operators)}` }),
        grant("support", namespace, "view", { kind: "Group", name: "support" }),
        grant("ci", namespace, "edit", account("tenant-0", "deployer")),
      ]),
    ];
  };
  return [...range(operators, operator), ...range(namespaces, tenant)].flat();
}
