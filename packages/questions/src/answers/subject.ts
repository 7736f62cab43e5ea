import {
  allBindingsFor,
  type Gap,
  gapOver,
  hidesIn,
  isSuperuser,
  membershipsOf,
  namespaceGroupsOf,
  RBAC_GROUP,
  subjectOfIdentity,
  subjectOfUser,
  subjectsNamed,
  unboundAmong,
} from "@rolegraph/rbac";
import { identityFocus } from "../focus.ts";
import { identityFrom, identityParams } from "../params/common.ts";
import { type Call, question, RBAC_LISTS } from "../question.ts";
import { listingOf, listingSchemas } from "./subjects.ts";

/** Only a service account has an object and workloads, and those are in its own namespace. */
function affectsSubject(gap: Gap, { params }: Call<{ user?: string }>): boolean {
  return gap.group === RBAC_GROUP || hidesIn(gap, subjectOfUser(params.user ?? "").namespace);
}

export const subject = question({
  summary: "A subject's groups, the namespaces that it is bound in, folded by equal access, and what runs as it.",
  params: identityParams,
  cost: "quick",
  dependsOn: {
    lists: [...RBAC_LISTS, "serviceaccounts", "workloads", "members"],
    isAffectedBy: affectsSubject,
    focus: identityFocus,
  },
  warmUp: () => ({ user: "anyone" }),
  answer: (t) =>
    t.object({
      /** With the groups that the API server adds. */
      identity: t.identity,
      ...{ superuser: t.boolean, bindingCount: t.number, workloads: t.workloads },
      /** For a service account: whether it was among the objects. Absent if accounts could not be read. */
      exists: t.flag,
      scopes: t.list(t.object({ namespaces: t.texts, roles: t.list(t.roleRef) })),
      /** The given names that no binding has, where that may be a typo. */
      unbound: t.list(t.object({ subject: t.subject, meant: t.optional(t.subject) })),
      ...listingSchemas(t),
      memberships: t.list(t.membership),
    }),
  handler({ policy }, params) {
    const identity = identityFrom(policy, params);
    const { name, namespace } = subjectOfUser(identity.user ?? "");
    const { serviceAccounts, workloads } = policy.snapshot;
    const knowable = namespace !== undefined && !gapOver(policy, "serviceaccounts", namespace);
    return {
      identity,
      superuser: isSuperuser(identity),
      exists: knowable
        ? name === "default" || serviceAccounts.some((each) => each.name === name && each.namespace === namespace)
        : undefined,
      scopes: namespaceGroupsOf(policy, identity),
      bindingCount: allBindingsFor(policy, identity).length,
      workloads: workloads.filter((each) => each.serviceAccount === name && each.namespace === namespace),
      unbound: unboundAmong(policy, subjectsNamed(params)),
      ...listingOf(policy, subjectOfIdentity(identity)),
      memberships: identity.user === undefined ? [] : membershipsOf(policy, identity.user),
    };
  },
});
