/** The roles and bindings that stand for what another authorizer allows. */
import { memoize } from "./collections.ts";
import { joinWords } from "./format.ts";
import type { AccessPolicy, Binding, ObjectRef } from "./model.ts";
import type { Policy } from "./policy.ts";

/** Whether it is derived from a cloud's export, and so is in no stored snapshot. */
export function isOfCloud({ authorizer }: Pick<ObjectRef, "authorizer">): boolean {
  return authorizer !== undefined && authorizer !== "openshift";
}

/** Those whose role is not known, or has a condition. */
export const unjudgedBindings = memoize((policy: Policy): readonly Binding[] =>
  policy.snapshot.memberLists ? policy.snapshot.bindings.filter((each) => isOfCloud(each) && !policy.roleOf(each)) : [],
);

export function accessPolicyOf({ roleRef, namespace, pattern = namespace }: Binding): AccessPolicy {
  return { name: roleRef.name, namespaces: pattern === undefined ? undefined : [pattern] };
}

export function describeAccessPolicy(holder: string, { name, namespaces }: AccessPolicy): string {
  const where = namespaces ? `in ${joinWords(namespaces, 5)}` : "cluster-wide";
  return `${holder} has ${name} ${where}, outside RBAC, and it is not known what that allows`;
}
