import { EVERYTHING, gapOver, memoize, unique, type Policy, type Role, type Subject } from "@rolegraph/rbac";
import { accountExists } from "../accounts.ts";
import { permission } from "./permission.ts";
import { type HeldPermission, type ScopedPermissions } from "./scoped-permissions.ts";
import type { StepTarget } from "./step-target.ts";

export const CREATE_ACCOUNTS = permission("create", "", "serviceaccounts");

/** The `derivedFrom` of a role that only stands for some permissions on a path, and is no object. */
export const SYNTHETIC = "an escalation step";

/** What a role becomes in the hands of someone who may put any rule into it. */
export const ANY_RULES: Role = { kind: "ClusterRole", name: "any rules", derivedFrom: SYNTHETIC, rules: EVERYTHING };

/** Manifests may lack an account that the cluster has. */
export function mayExist(policy: Policy, account: Subject): boolean {
  return (
    !policy.snapshot.fromCluster ||
    accountExists(policy, account) ||
    gapOver(policy, "serviceaccounts", account.namespace) !== undefined
  );
}

const accountNamespaces = memoize(({ snapshot }: Policy) =>
  unique(
    [...snapshot.bindings.flatMap(({ subjects }) => subjects), ...snapshot.serviceAccounts].flatMap(
      ({ namespace }) => namespace ?? [],
    ),
  ),
);

/** The accounts that a permission reaches from here. Whoever may create accounts can make a missing one exist. */
export function accountsWithin(
  scope: ScopedPermissions,
  { names }: Pick<HeldPermission, "names">,
  mustExist: boolean,
): StepTarget[] {
  const which = mustExist && !scope.held(CREATE_ACCOUNTS) ? "existing" : "any";
  if (!names) return scope.accounts(which);
  const namespace = scope.confinedTo;
  return (namespace === undefined ? accountNamespaces(scope.policy) : [namespace])
    .flatMap((each) => names.map((name): Subject => ({ kind: "ServiceAccount", name, namespace: each })))
    .filter((subject) => which === "any" || mayExist(scope.policy, subject))
    .map((subject) => ({ type: "subject", subject }));
}
