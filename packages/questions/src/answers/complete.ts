import { compareText, formatResource, memoize, STANDARD_VERBS, unique, userNameOf, type Policy } from "@rolegraph/rbac";
import { pageOf } from "../page.ts";
import { filtering, oneOf } from "../params/common.ts";
import { ALL_LISTS, question } from "../question.ts";
import { asAccountName, matcher } from "../text-filter.ts";
import { subjectsInOrder } from "./subjects.ts";

export const vocabulary = memoize(({ snapshot, catalog }: Policy) => {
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
export function ranked<Item>(items: readonly Item[], query: string, nameOf: (item: Item) => string): Item[] {
  const lower = asAccountName(query.trim().toLowerCase());
  const ranks: Item[][] = [[], [], []];
  for (const item of items) {
    const name = asAccountName(nameOf(item).toLowerCase());
    ranks[name === lower ? 0 : name.startsWith(lower) ? 1 : 2]?.push(item);
  }
  return ([] as Item[]).concat(...ranks);
}

export const complete = question({
  summary:
    "Completions for a verb, resource, namespace, ClusterRole or user. A subresource is spelled `deployments.apps/scale`.",
  params: { field: oneOf(["verb", "resource", "namespace", "clusterRole", "user"]) },
  refinements: filtering,
  meanings: { field: "What is being typed." },
  cost: "quick",
  dependsOn: { lists: ALL_LISTS },
  warmUp: () => ({ field: "namespace", limit: 1 }),
  answer: (t) => t.object(t.page(t.text)),
  handler({ policy }, { field, q = "", ...page }) {
    const aliased =
      field === "resource" ? policy.catalog.called(q).map(({ group, name }) => formatResource(group, name)) : [];
    const words = (field === "user" ? users(policy) : vocabulary(policy)[field]).filter(matcher(q));
    return pageOf(unique([...aliased, ...ranked(words, q, String)]), page);
  },
});
