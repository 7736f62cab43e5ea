import {
  compareText,
  formatResource,
  memoize,
  qualifiedName,
  refOf,
  STANDARD_VERBS,
  unique,
  userNameOf,
  type ObjectRef,
  type Policy,
  type Subject,
} from "@rolegraph/rbac";
import * as z from "zod/mini";
import { matcher, optional, pageOf, paging, type Page } from "../params/common.ts";
import { question } from "../question.ts";
import { rolesInOrder } from "./roles.ts";
import { subjectsInOrder } from "./subjects.ts";

export interface SearchHit extends ObjectRef {
  /** For a workload: its service account. */
  readonly runsAs?: Subject;
}

const vocabulary = memoize(({ snapshot, catalog }: Policy) => {
  const rules = snapshot.roles.flatMap((role) => role.rules);
  const known = catalog.resources.map(({ group, name }) => formatResource(group, name));
  // Rules name resources whose definitions were not pasted. Very wide rules are mostly spare pairs.
  const written = rules.flatMap(({ apiGroups = [], resources = [], nonResourceURLs = [] }) => [
    ...nonResourceURLs,
    ...(apiGroups.length > 4
      ? []
      : apiGroups.flatMap((group) =>
          catalog.inGroup(group).length > 0 ? [] : resources.map((each) => formatResource(group, each)),
        )),
  ]);
  const scoped = [...snapshot.bindings, ...snapshot.serviceAccounts].flatMap(({ namespace }) => namespace ?? []);
  return {
    clusterRole: snapshot.roles.flatMap(({ kind, name }) => (kind === "ClusterRole" ? name : [])).sort(compareText),
    verb: unique([...STANDARD_VERBS, "bind", "escalate", "impersonate", ...rules.flatMap(({ verbs }) => verbs)]),
    resource: unique([...known, ...written.filter((each) => !each.includes("*"))]),
    namespace: unique([...snapshot.namespaces.map(({ name }) => name), ...scoped]).sort(compareText),
  };
});

const users = memoize((policy: Policy) =>
  subjectsInOrder(policy).flatMap(({ subject }) => (subject.kind === "Group" ? [] : userNameOf(subject))),
);

/** Whole names first, then those that start with the query, each in the given order. */
function ranked<Item>(items: readonly Item[], query: string, nameOf: (item: Item) => string): Item[] {
  const lower = query.trim().toLowerCase();
  const ranks: Item[][] = [[], [], []];
  for (const item of items) {
    const name = nameOf(item).toLowerCase();
    ranks[name === lower ? 0 : name.startsWith(lower) ? 1 : 2]?.push(item);
  }
  return ([] as Item[]).concat(...ranks);
}

export const complete = question({
  summary:
    "Completions for a verb, resource, namespace, ClusterRole or user. A subresource is spelled `deployments.apps/scale`.",
  params: z.object({ field: z.enum(["verb", "resource", "namespace", "clusterRole", "user"]), q: optional, ...paging }),
  answer({ policy }, { field, q = "", ...page }): Page<string> {
    const aliased =
      field === "resource" ? policy.catalog.called(q).map(({ group, name }) => formatResource(group, name)) : [];
    const found = ranked(
      (field === "user" ? users(policy) : vocabulary(policy)[field]).filter(matcher(q)),
      q,
      (text) => text,
    );
    return pageOf(unique([...aliased, ...found]), page, (text) => text);
  },
});

const searchable = memoize((policy: Policy): readonly SearchHit[] => [
  ...rolesInOrder(policy),
  ...subjectsInOrder(policy).map(({ subject }) => subject),
  ...policy.snapshot.workloads.map((workload) => ({
    ...refOf(workload),
    runsAs: { kind: "ServiceAccount", name: workload.serviceAccount, namespace: workload.namespace } as const,
  })),
  ...policy.snapshot.bindings,
  ...vocabulary(policy).resource.map((name) => ({ kind: "Resource", name })),
]);

const lowerNames = memoize((hits: readonly SearchHit[]) => hits.map((hit) => qualifiedName(hit).toLowerCase()));

export const search = question({
  summary: "Roles, subjects, workloads, bindings and resources by name.",
  params: z.object({ q: optional, ...paging }),
  answer({ policy }, { q = "", ...page }): Page<SearchHit> {
    const matches = matcher(q);
    const hits = searchable(policy);
    const names = lowerNames(hits);
    const found = hits.filter((_, index) => matches(names[index] ?? ""));
    return pageOf(
      ranked(found, q, ({ name }) => name),
      page,
      (hit) => ({ ...refOf(hit), runsAs: hit.runsAs }),
    );
  },
});
