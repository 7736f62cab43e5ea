import {
  identityOf,
  PendingWrites,
  requestOn,
  signedIn,
  stepsOf,
  unique,
  whoCan,
  writeVerdicts,
  type Change,
  type Identity,
  type Policy,
} from "@rolegraph/rbac";
import { pageOf, paging } from "../params/common.ts";
import { question, RBAC_LISTS } from "../question.ts";
import { proposedIn } from "./can-apply.ts";

function passes(writes: PendingWrites, identity: Identity, change: Change): boolean {
  for (const { verdict } of writeVerdicts(writes, identity, change)) if (verdict !== "yes") return false;
  return true;
}

/** Tries the change as a made-up user who is bound to admin in each of its namespaces. */
function isNamespaceAdminEnough(policy: Policy, change: Change): boolean {
  const [writes, name] = [new PendingWrites(policy), "\0namespace admin"];
  const [roleRef, subject] = [
    { kind: "ClusterRole", name: "admin" },
    { kind: "User", name },
  ] as const;
  for (const namespace of unique(stepsOf(change).flatMap(({ ref }) => ref.namespace ?? []))) {
    const result = { kind: "RoleBinding", name, namespace, roleRef, subjects: [subject] } as const;
    writes.commit({ ref: result }, { outcome: "created", result });
  }
  return passes(writes, signedIn(name), change);
}

export const whoCanApply = question({
  summary:
    "The subjects who may write all of the proposed change, and whether the admin role in its namespaces is enough.",
  params: {},
  refinements: paging,
  cost: "quick",
  dependsOn: { lists: [...RBAC_LISTS, "namespaces"] },
  answer: (t) => t.object({ ...t.page(t.object({ subject: t.subject })), namespaceAdmin: t.boolean }),
  handler(_, page, comparison) {
    const [policy, change] = proposedIn(comparison);
    // Only those who may make the change's first request can pass.
    const [first] = stepsOf(change);
    const verb = !first?.given ? "delete" : change.method === "create" ? "create" : "get";
    const { allowed } = whoCan(policy, requestOn(first?.ref ?? { kind: "ClusterRole", name: "" }, verb));
    const able = allowed.filter(({ subject }) => passes(new PendingWrites(policy), identityOf(subject), change));
    return {
      ...pageOf(able, page, ({ subject }) => ({ subject })),
      namespaceAdmin: isNamespaceAdminEnough(policy, change),
    };
  },
});
