import {
  memoize,
  namespacesIn,
  type ObjectRef,
  type Policy,
  qualifiedName,
  refOf,
  type Subject,
} from "@rolegraph/rbac";
import { pageOf } from "../page.ts";
import { filtering } from "../params/common.ts";
import { ALL_LISTS, question } from "../question.ts";
import { asAccountName, matcher } from "../text-filter.ts";
import { ranked, vocabulary } from "./complete.ts";
import { rolesInOrder } from "./role-list.ts";
import { subjectsInOrder } from "./subjects.ts";

type SearchHit = ObjectRef & { readonly runsAs?: Subject };

const searchable = memoize((policy: Policy): readonly SearchHit[] => [
  ...rolesInOrder(policy),
  ...subjectsInOrder(policy).map(({ subject }) => subject),
  ...policy.snapshot.workloads.map((workload) => ({
    ...refOf(workload),
    runsAs: { kind: "ServiceAccount", name: workload.serviceAccount, namespace: workload.namespace } as const,
  })),
  ...Array.from(namespacesIn(policy), (name) => ({ kind: "Namespace", name })),
  ...policy.snapshot.bindings,
  ...vocabulary(policy).resource.map((name) => ({ kind: "Resource", name })),
]);

const lowerNames = memoize((hits: readonly SearchHit[]) => hits.map((hit) => qualifiedName(hit).toLowerCase()));

export const search = question({
  summary:
    "Roles, subjects, workloads, namespaces, bindings and resources by name. A workload has its account as `runsAs`.",
  params: {},
  refinements: filtering,
  cost: "quick",
  dependsOn: { lists: ALL_LISTS },
  warmUp: () => ({ limit: 1 }),
  answer: (t) => t.object(t.page(t.object({ ...t.ref.shape, runsAs: t.optional(t.subject) }))),
  handler({ policy }, { q = "", ...page }) {
    const matches = matcher(q);
    const hits = searchable(policy);
    const names = lowerNames(hits);
    const found = hits.filter((_, index) => matches(names[index] ?? ""));
    // NAMESPACE/NAME may be a Role's too, but an account's user name is only the account's.
    const isUserName = asAccountName(q.trim()) !== q.trim();
    const candidates = isUserName ? found.filter(({ kind }) => kind === "ServiceAccount") : found;
    const ordered = ranked(candidates, q, (hit) => (isUserName || q.includes("/") ? qualifiedName(hit) : hit.name));
    return pageOf(ordered, page, (hit) => ({ ...refOf(hit), runsAs: hit.runsAs }));
  },
});
