import {
  closest,
  type Gap,
  gapOver,
  getOrCreate,
  groupBy,
  hidesIn,
  keyOf,
  listOfGap,
  memoize,
  type Policy,
  refOf,
  type Subject,
  withoutImplicitGroups,
  type Workload,
} from "@rolegraph/rbac";

const byNamespace = memoize(({ snapshot }: Policy) => {
  const names = new Map<string, Set<string>>();
  for (const { namespace, name } of snapshot.serviceAccounts)
    getOrCreate(names, namespace, () => new Set<string>()).add(name);
  return names;
});

/** Kubernetes makes a `default` account in every namespace. */
export function accountExists(policy: Policy, { name, namespace = "" }: Subject): boolean {
  return name === "default" || Boolean(byNamespace(policy.withoutBindings).get(namespace)?.has(name));
}

const byAccount = memoize(({ snapshot }: Policy) =>
  groupBy(snapshot.workloads, ({ namespace, serviceAccount }) => `${namespace}/${serviceAccount}`),
);

export function workloadsOf(policy: Policy, { name, namespace }: Subject): readonly Workload[] {
  return (
    (namespace !== undefined &&
      policy.snapshot.workloads.length > 0 &&
      byAccount(policy.withoutBindings).get(`${namespace}/${name}`)) ||
    []
  );
}

/** The accounts of a namespace that are defined, or that one of the user's own bindings names. */
export const knownAccountsIn = memoize(({ snapshot }: Policy) => {
  const bound = snapshot.bindings.flatMap(({ builtIn, subjects }) => (builtIn ? [] : subjects));
  const accounts = [...snapshot.serviceAccounts, ...bound].filter(({ kind }) => kind === "ServiceAccount");
  return groupBy(new Map(accounts.map((each) => [keyOf(each), refOf(each)])).values(), ({ namespace }) => namespace);
});

/** Whether a binding names this very account. Its groups do not count. */
export function isBoundByName(policy: Policy, account: Subject): boolean {
  return policy.bindingsByScope(withoutImplicitGroups(account)).length > 0;
}

export function accountOf({ serviceAccount: name, namespace }: Workload): Subject {
  return { kind: "ServiceAccount", name, namespace };
}

/** The accounts of a namespace that are defined and bound, and that no workload runs as. */
export function idleAccountsIn(policy: Policy, namespace: string): Subject[] {
  if (gapOverWorkloads(policy, namespace)) return [];
  const isIdle = (account: Subject): boolean =>
    account.name !== "default" && accountExists(policy, account) && workloadsOf(policy, account).length === 0;
  return (knownAccountsIn(policy).get(namespace) ?? []).filter(
    (account) => isIdle(account) && isBoundByName(policy, account),
  );
}

/** Whether no binding names the account whose token the workload has, as far as all bindings are known. */
export function runsUnbound(policy: Policy, workload: Workload): boolean {
  const isUnread = gapOver(policy, "rolebindings") ?? gapOver(policy, "clusterrolebindings");
  return !isUnread && !workload.noToken && !isBoundByName(policy, accountOf(workload));
}

export const workloadsByNamespace = memoize(({ snapshot }: Policy) =>
  groupBy(snapshot.workloads, ({ namespace }) => namespace),
);

/** Whether two names seem meant as one: a typo, or one with a release's prefix or a suffix that the other lacks. */
export function areAlike(a: string, b: string): boolean {
  const extend = (long: string, short: string): boolean => long.endsWith(`-${short}`) || long.startsWith(`${short}-`);
  const isTypo = a.replace(/\d/g, "") !== b.replace(/\d/g, "") && closest(a, [b]) !== undefined;
  return a === b || extend(a, b) || extend(b, a) || isTypo;
}

/** The gap that hides workloads in a namespace or, without one, anywhere. */
export function gapOverWorkloads({ snapshot }: Policy, namespace: string | undefined): Gap | undefined {
  return snapshot.gaps.find(
    (gap) => listOfGap(gap) === "workloads" && (namespace === undefined || hidesIn(gap, namespace)),
  );
}
