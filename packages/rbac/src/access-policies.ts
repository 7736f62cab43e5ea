/** EKS access policies. They grant beside RBAC, so Rolegraph names them and does not say what they allow. */
import { memoize } from "./collections.ts";
import { joinWords } from "./format.ts";
import { Glob } from "./glob.ts";
import { entriesOfUser } from "./members.ts";
import type { AccessPolicy } from "./model.ts";
import { Policy } from "./policy.ts";

export function accessPoliciesOf(policy: Policy, user: string | undefined): AccessPolicy[] {
  return user === undefined ? [] : entriesOfUser(policy, user).flatMap(({ accessPolicies = [] }) => accessPolicies);
}

/** Whether the policy counts in a namespace or, without one, cluster-wide. */
export function appliesIn({ namespaces }: AccessPolicy, namespace: string | undefined): boolean {
  return !namespaces || (namespace !== undefined && namespaces.some((pattern) => new Glob(pattern).matches(namespace)));
}

export const allAccessPolicies = memoize((policy: Policy): readonly (AccessPolicy & { readonly user: string })[] =>
  (policy.snapshot.memberLists ?? []).flatMap(({ members }) =>
    members.flatMap(({ name: user, accessPolicies = [] }) => accessPolicies.map((each) => ({ user, ...each }))),
  ),
);

export function describeAccessPolicy(user: string, { name, namespaces }: AccessPolicy): string {
  const where = namespaces ? `in ${joinWords(namespaces, 5)}` : "cluster-wide";
  return `${user} has the EKS access policy ${name} ${where}, which is outside RBAC`;
}
