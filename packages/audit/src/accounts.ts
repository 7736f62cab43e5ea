import { getOrCreate, groupBy, memoize, type Policy, type Subject, type Workload } from "@rolegraph/rbac";

const byNamespace = memoize(({ snapshot }: Policy) => {
  const names = new Map<string, Set<string>>();
  for (const { namespace, name } of snapshot.serviceAccounts)
    getOrCreate(names, namespace, () => new Set<string>()).add(name);
  return names;
});

/** Kubernetes makes a `default` account in every namespace. */
export function accountExists(policy: Policy, { name, namespace = "" }: Subject): boolean {
  return name === "default" || Boolean(byNamespace(policy).get(namespace)?.has(name));
}

const byAccount = memoize(({ snapshot }: Policy) =>
  groupBy(snapshot.workloads, ({ namespace, serviceAccount }) => `${namespace}/${serviceAccount}`),
);

export function workloadsOf(policy: Policy, { name, namespace }: Subject): readonly Workload[] {
  return (namespace !== undefined && byAccount(policy).get(`${namespace}/${name}`)) || [];
}
