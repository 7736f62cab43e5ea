import { closest, gapOver, memoize, type Policy } from "@rolegraph/rbac";
import type { State } from "@rolegraph/sources";

const namespacesIn = memoize(({ snapshot }: Policy): ReadonlySet<string> => {
  const { namespaces, roles, bindings, serviceAccounts, workloads } = snapshot;
  const known = new Set(namespaces.map(({ name }) => name));
  for (const list of [roles, bindings, serviceAccounts, workloads])
    for (const { namespace } of list) if (namespace) known.add(namespace);
  return known;
});

export function isKnownNamespace(policy: Policy, namespace: string): boolean {
  const isListed = (): boolean => policy.snapshot.namespaces.some(({ name }) => name === namespace);
  return (
    namespace === "default" ||
    policy.bindingsIn(namespace).length > 0 ||
    isListed() ||
    namespacesIn(policy).has(namespace)
  );
}

/** A misspelt namespace gets an answer too, from the cluster-wide bindings alone. That must not pass unnoticed. */
export function notesOnNamespace({ policy, file }: State, namespace: string | undefined): string[] {
  // Where the namespace's objects are unread or were cut away, nothing tells whether it exists.
  if (namespace === undefined || isKnownNamespace(policy, namespace) || file.slice !== undefined) return [];
  const isCertain =
    policy.snapshot.fromCluster && policy.snapshot.namespaces.length > 0 && !gapOver(policy, "namespaces");
  if (!isCertain && gapOver(policy, "rolebindings", namespace)) return [];
  const meant = closest(namespace, namespacesIn(policy));
  const lead = isCertain
    ? `There is no namespace ${namespace}`
    : `No object that was read is in a namespace ${namespace}`;
  return [`${lead}, so only cluster-wide bindings count.${meant ? ` Did you mean ${meant}?` : ""}`];
}
