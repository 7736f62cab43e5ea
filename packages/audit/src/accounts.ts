import { ensure, memoize, type Policy, type Subject } from "@rolegraph/rbac";

const byNamespace = memoize(({ snapshot }: Policy) => {
  const names = new Map<string, Set<string>>();
  for (const { namespace, name } of snapshot.serviceAccounts)
    ensure(names, namespace, () => new Set<string>()).add(name);
  return names;
});

/** Kubernetes makes a `default` account in every namespace. */
export function accountExists(policy: Policy, { name, namespace = "" }: Subject): boolean {
  return name === "default" || Boolean(byNamespace(policy).get(namespace)?.has(name));
}
