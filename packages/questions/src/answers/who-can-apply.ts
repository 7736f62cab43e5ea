import { dropsInput } from "@rolegraph/manifests";
import {
  capitalized,
  countRead,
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
  type Verdict,
} from "@rolegraph/rbac";
import { pageOf } from "../page.ts";
import { paging } from "../params/common.ts";
import { question, RBAC_LISTS } from "../question.ts";
import { unreadFor } from "../unread.ts";
import { affectsWrites, notesOnChange, proposedIn } from "./can-apply.ts";

const DEPENDS_ON = { lists: [...RBAC_LISTS, "namespaces"], isAffectedBy: affectsWrites } as const;

/** The verdict on the first object that is not accepted. */
function verdictOn(writes: PendingWrites, identity: Identity, change: Change): Verdict {
  for (const { verdict } of writeVerdicts(writes, identity, change)) if (verdict !== "yes") return verdict;
  return "yes";
}

/** Tries the change as a made-up user who is bound to admin in each of its namespaces. */
function verdictOfNamespaceAdmin(policy: Policy, change: Change): Verdict {
  const [writes, name] = [new PendingWrites(policy), "\0namespace admin"];
  const [roleRef, subject] = [
    { kind: "ClusterRole", name: "admin" },
    { kind: "User", name },
  ] as const;
  for (const namespace of unique(stepsOf(change).flatMap(({ ref }) => ref.namespace ?? []))) {
    const result = { kind: "RoleBinding", name, namespace, roleRef, subjects: [subject] } as const;
    writes.commit({ ref: result }, { outcome: "created", result });
  }
  return verdictOn(writes, signedIn(name), change);
}

export const whoCanApply = question({
  summary:
    "The subjects who may write all of the proposed change, and whether the admin role in its namespaces is enough.",
  params: {},
  refinements: paging,
  cost: "slow",
  dependsOn: DEPENDS_ON,
  answer: (t) =>
    t.object({
      ...t.page(t.object({ subject: t.subject })),
      namespaceAdmin: t.boolean,
      sentence: t.text,
      notes: t.texts,
    }),
  handler(state, page, comparison) {
    const [policy, change] = proposedIn(comparison);
    const [[first], notes] = [stepsOf(change), notesOnChange(change)];
    const isInvalid = change.snapshot.problems.some(dropsInput);
    if (!first || isInvalid) {
      const sentence = isInvalid
        ? "Nobody can apply this change as it is written: part of it is invalid."
        : "Nothing was judged.";
      return { ...pageOf([], page), namespaceAdmin: false, sentence, notes };
    }
    // Only those who may make the change's first request can pass.
    const verb = !first.given ? "delete" : change.method === "create" ? "create" : "get";
    const { allowed } = whoCan(policy, requestOn(first.ref, verb));
    const able = allowed.filter(
      ({ subject }) => verdictOn(new PendingWrites(policy), identityOf(subject), change) === "yes",
    );
    const unread = unreadFor(DEPENDS_ON, [state], { policy, params: {}, comparison });
    const admin = verdictOfNamespaceAdmin(policy, change);
    const hasOthers = notes.length > 0;
    const enough =
      admin === "no"
        ? "A namespace admin is not enough."
        : admin === "yes" && !hasOthers
          ? "A namespace admin is enough."
          : "Whether a namespace admin is enough is unknown.";
    return {
      ...pageOf(able, page, ({ subject }) => ({ subject })),
      namespaceAdmin: admin === "yes" && !hasOthers,
      sentence: `${capitalized(countRead(able.length, "subject", unread))} may apply ${hasOthers ? "the roles and bindings in this change" : "this change"}. ${enough}`,
      notes,
    };
  },
});
