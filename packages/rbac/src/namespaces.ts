import { memoize } from "./collections.ts";
import type { Policy } from "./policy.ts";

/** The namespaces that are defined, or that some object is in. */
export const namespacesIn = memoize(({ snapshot }: Pick<Policy, "snapshot">): ReadonlySet<string> => {
  const { namespaces, roles, bindings, serviceAccounts, workloads } = snapshot;
  const known = new Set(namespaces.map(({ name }) => name));
  for (const list of [roles, bindings, serviceAccounts, workloads])
    for (const { namespace } of list) if (namespace) known.add(namespace);
  // A cloud grants in patterns such as dev-*, which are no namespaces.
  if (snapshot.memberLists) for (const name of known) if (/[*?]/.test(name)) known.delete(name);
  return known;
});
